# league solve transit --constraints examples/transit-risk.yaml
version: 1
constraints:
  - name: the patroller ends at its base nine times in ten
    terms:
      patroller step 10 at 3,0: {stop: 1}
    at_least: 0.9
