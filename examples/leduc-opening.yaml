# league solve leduc --constraints examples/leduc-opening.yaml
version: 1
constraints:
  - name: open with a bet nine times in ten
    at: [Js, Jh, Qs, Qh, Ks, Kh]
    play: r
    at_least: 0.9
