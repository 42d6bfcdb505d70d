"""Keeps a balance for each account, from Kafka to Kafka.

A record's value is "ACCOUNT AMOUNT". A second after an account changes, one statement gives its
balance and the number of payments since the last statement.
"""

import argparse
import json
import logging
import time
from collections.abc import Iterator
from typing import Any

import apache_beam as beam
from apache_beam.io.kafka import ReadFromKafka, WriteToKafka
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.transforms import userstate
from apache_beam.transforms.timeutil import TimeDomain
from apache_beam.typehints import KV

import strobe_beam

BALANCE = userstate.CombiningValueStateSpec("balance", sum)
UNREPORTED = userstate.BagStateSpec("unreported", beam.coders.VarIntCoder())
STATEMENT = userstate.TimerSpec("statement", TimeDomain.REAL_TIME)


def parse(record: Any) -> Iterator[Any]:
    _, value = record
    try:
        account, amount = value.decode().split()
        yield account, int(amount)
    except (AttributeError, ValueError):
        logging.warning('Skipped %r, which is not "ACCOUNT AMOUNT"', value)


class KeepBalance(beam.DoFn):
    def process(
        self,
        payment: Any,
        unreported: Any = beam.DoFn.StateParam(UNREPORTED),
        statement: Any = beam.DoFn.TimerParam(STATEMENT),
    ) -> None:
        if next(iter(unreported.read()), None) is None:
            statement.set(time.time() + 1)
        unreported.add(payment[1])

    @userstate.on_timer(STATEMENT)
    def report(
        self,
        account: Any = beam.DoFn.KeyParam,
        balance: Any = beam.DoFn.StateParam(BALANCE),
        unreported: Any = beam.DoFn.StateParam(UNREPORTED),
    ) -> Iterator[tuple[bytes, bytes]]:
        amounts = list(unreported.read())
        unreported.clear()
        balance.add(sum(amounts))
        line = {"account": account, "balance": balance.read(), "payments": len(amounts)}
        yield account.encode(), json.dumps(line).encode()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--bootstrap_servers", required=True)
    parser.add_argument("--payments", required=True, help="the topic to read")
    parser.add_argument("--statements", required=True, help="the topic to write")
    own, for_beam = parser.parse_known_args()
    options = PipelineOptions(
        ["--streaming", "--save_main_session", "--kafka_delivery=EXACTLY_ONCE", *for_beam]
    )
    kafka = {"bootstrap.servers": own.bootstrap_servers}
    service = strobe_beam.expansion_service()
    with beam.Pipeline(strobe_beam.StrobeRunner(), options) as pipeline:
        _ = (
            pipeline
            | "Read"
            >> ReadFromKafka(
                {**kafka, "auto.offset.reset": "earliest"},
                [own.payments],
                expansion_service=service,
            )
            | "Parse" >> beam.FlatMap(parse).with_output_types(KV[str, int])
            | "Keep balance" >> beam.ParDo(KeepBalance()).with_output_types(KV[bytes, bytes])
            | "Write" >> WriteToKafka(kafka, own.statements, expansion_service=service)
        )


if __name__ == "__main__":
    main()
