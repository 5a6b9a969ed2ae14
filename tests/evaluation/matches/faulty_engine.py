"""A UCI and GTP engine that misbehaves once: `faulty_engine.py FAULT MARKER_FILE`.

Otherwise it plays the first legal chess move, and passes at Go.
"""

import sys
import time
from pathlib import Path

fault, marker = sys.argv[1], Path(sys.argv[2])


def misbehave(template):
    if marker.exists():
        return False
    marker.touch()
    if fault == "crash":
        sys.exit("out of memory")
    if fault == "hang":
        time.sleep(600)
    while fault == "babble":
        print("info string thinking")
    print(template.format(fault))
    return True


def first_move(words):
    import chess

    cut = words.index("moves") if "moves" in words else len(words)
    board = chess.Board() if words[1] == "startpos" else chess.Board(" ".join(words[2:cut]))
    for move in words[cut + 1 :]:
        board.push_uci(move)
    return next(iter(board.legal_moves))


print("Faulty engine 1.0")
for line in sys.stdin:
    words = line.split()
    if words[0] == "quit":
        break
    if words[0] == "uci":
        print("id name Faulty\noption name Hash type spin default 1 min 1 max 64\nuciok")
    elif words[0] == "isready":
        print("readyok")
    elif words[0] == "position":
        position = words
    elif words[0] == "go":
        misbehave("bestmove {}") or print("bestmove", first_move(position))
    elif words[0] == "genmove":
        misbehave("= {}\n") or print("= PASS\n")
    elif words[0] not in ("setoption", "ucinewgame"):
        print("= \r\n\r")
    sys.stdout.flush()
