"""Makes the calls in the file that CALLS names, and writes each with its results to LOG, as random_calls.lua does."""

import json
import os

import golly as g

with open(os.environ["CALLS"]) as calls, open(os.environ["LOG"], "w") as log:
    for line in calls:
        name, args, _ = line.split("|")
        try:
            result = None if name == "end" else getattr(g, name)(*json.loads(args))
            results = [] if result is None else list(result) if isinstance(result, tuple) else [result]
            if name == "getclip":
                results = [result[0], result[1], result[2:]]
        except RuntimeError as error:
            results = ["error", str(error).splitlines()[0]]
        log.write(f"{name}|{args}|{json.dumps(results, separators=(',', ':'))}\n")
