"""Prometheus metrics. No label takes its value from a request, so their number is bounded."""

from functools import cache

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30)


class Metrics:
    def __init__(self) -> None:
        self.registry = own = CollectorRegistry()
        ProcessCollector(registry=own)
        self._requests = Counter(
            "league_requests", "Requests answered.", ["route", "status"], registry=own
        )
        self._latency = Histogram(
            "league_request_seconds", "Time to answer.", ["route"], buckets=_SECONDS, registry=own
        )
        self._batch = Histogram(
            "league_batch_positions",
            "Positions searched together.",
            ["league"],
            buckets=(1, 2, 4, 8, 16, 32, 64),
            registry=own,
        )
        self._simulations = Counter(
            "league_simulations", "Simulations spent.", ["league"], registry=own
        )
        self.waiting = Gauge(
            "league_queue_positions", "Positions that wait.", ["league", "lane"], registry=own
        )
        self.steps = Gauge(
            "league_learner_steps", "Of the version being served.", ["league"], registry=own
        )
        self.reloads = Counter(
            "league_reloads", "Changed league files.", ["league", "outcome"], registry=own
        )
        # Finding a series by its labels costs more than updating it.
        self._series = cache(lambda metric, *labels: metric.labels(*labels))

    def count_request(self, route: str, status: int, seconds: float) -> None:
        self._series(self._requests, route, status).inc()
        self._series(self._latency, route).observe(seconds)

    def count_search(self, league: str, positions: int, simulations: int) -> None:
        self._series(self._batch, league).observe(positions)
        self._series(self._simulations, league).inc(simulations)
