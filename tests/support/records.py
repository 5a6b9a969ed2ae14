"""Games as sites export them."""

# Legal's trap, in the form of a Lichess export with clocks, evaluations and its own notes.
LICHESS = """[Event "Rated blitz game"]
[Site "https://lichess.org/abcdefgh"]
[Date "2024.03.09"]
[White "Anna"]
[Black "Björn"]
[Result "1-0"]
[UTCDate "2024.03.09"]
[WhiteElo "1712"]
[BlackElo "1688"]
[Variant "Standard"]
[TimeControl "180+2"]
[ECO "C41"]
[Termination "Normal"]
[Annotator "lichess.org"]

1. e4 { [%eval 0.2] [%clk 0:03:00] } 1... e5 { [%eval 0.25] [%clk 0:03:00] } 2. Nf3 \
{ [%clk 0:03:01] } 2... d6 { C41 Philidor Defense } 3. Bc4 Bg4?! \
{ (0.4 → 1.1) Inaccuracy. Be7 was best. } \
{ [%eval 1.1] [%clk 0:02:55] } (3... Be7 4. d4 exd4) 4. Nc3 g6 5. Nxe5 Bxd1 { [%eval #2] } \
6. Bxf7+ Ke7 7. Nd5# { White wins by checkmate. } 1-0


"""

# Black holds the columns A to E, and White the rest. B5 is a dead white stone: 45 to 36 + 6.5.
_WALLS = "".join(f";B[e{row}];W[f{row}]" for row in "abcdefghi")
_INSIDE = ";B[cc];W[be];B[ce];W[hc];B[bd];W[hg];B[bf];W[];B[]"
FINISHED_SGF = (
    "(;GM[1]FF[4]CA[UTF-8]SZ[9]KM[6.5]RU[Chinese]PB[Kuro]PW[Shiro]RE[B+2.5]C[A friendly game]"
    f"{_WALLS}{_INSIDE})"
)
