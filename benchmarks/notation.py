"""One marginal, asked in each way that a user can ask it. No text is asked twice.

python benchmarks/notation.py
"""

import random

from harness import check_agreement, networks, random_case, timed

import oddsmith as od

CASES = 200


def in_text(net, cases, joiner):
    findings = ((target, [f'"{name}" = "{state}"' for name, state in seen.items()]) for target, seen in cases)
    questions = dict.fromkeys((f'P("{target}" | {joiner.join(own)})',) for target, own in findings)
    return timed(lambda question: [net.ask(question).to_numpy()], questions)


def row(net, cases):
    mapping, expected = timed(lambda target, seen: [net.distribution(target, given=seen).to_numpy()], cases)
    conjunction, answers = in_text(net, cases, " and ")
    check_agreement(answers, expected)
    return mapping, conjunction, in_text(net, cases, " or ")[0]


def main():
    od.prefer_compiled()
    print('| Network | Findings | A mapping, ms | `ask` with "and" | `ask` with "or" |\n|---|--:|--:|--:|--:|')
    for name, net in networks(["alarm", "andes", "hepar2"]):
        rng = random.Random(name)
        cases = list({repr(case): case for case in (random_case(net, rng) for _ in range(CASES))}.values())
        print(f"| {name} | {len(cases[0][1])} | {' | '.join(f'{1000 * s:.3g}' for s in row(net, cases))} |")


if __name__ == "__main__":
    main()
