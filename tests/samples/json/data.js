window.BENCHMARK_DATA = {
  "lastUpdate": 1778488200000,
  "repoUrl": "https://example.com/speed",
  "entries": {
    "Benchmark": [
      {
        "commit": {"id": "aaaa111", "message": "Say {\"test\": 1}", "timestamp": "2026-05-10T10:00:00+02:00"},
        "date": 1778401800000,
        "tool": "customBiggerIsBetter",
        "benches": [
          {"name": "parse", "value": 1.01, "unit": "ms"},
          {"name": "hits", "value": 50, "unit": "Percent"}
        ]
      },
      {
        "commit": {"id": "bbbb222", "message": "Parse faster", "timestamp": "2026-05-11T10:00:00+02:00"},
        "date": 1778488200000,
        "tool": "customBiggerIsBetter",
        "benches": [
          {"name": "parse", "value": 990, "unit": "us"},
          {"name": "hits", "value": 51, "unit": "Percent"}
        ]
      }
    ]
  }
}
