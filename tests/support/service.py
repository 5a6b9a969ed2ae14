"""Reading the service's replies."""

import json

from prometheus_client.parser import text_string_to_metric_families


def ask(client, route="advice", **body):
    response = client.post(f"/v1/{route}", json=body)
    assert response.status_code == 200, response.text
    return response.json()


def as_json(advice):
    return json.loads(json.dumps(advice.to_dict()))


def metric(client, name, **labels):
    """The sum of the samples that have these labels."""
    families = text_string_to_metric_families(client.get("/metrics").text)
    samples = [sample for family in families for sample in family.samples]
    return sum(s.value for s in samples if s.name == name and labels.items() <= s.labels.items())
