package dev.strobe.benchmarks.nexmark;

import dev.strobe.benchmarks.job.Engine;
import dev.strobe.benchmarks.job.Run;
import dev.strobe.benchmarks.report.Samples;
import java.util.List;
import java.util.Map;

/** The runs of one query on each engine that completed it, and the peers to beat on it. */
record QueryResult(Query query, long events, List<Engine> peers, Map<Engine, List<Run>> runs) {
  /** Thousands of events a second. */
  Samples throughput(Engine engine) {
    return Samples.of(runs.getOrDefault(engine, List.of()), run -> events / run.seconds() / 1000);
  }

  double shortestSeconds(Engine engine) {
    return Samples.of(runs.getOrDefault(engine, List.of()), Run::seconds).minimum();
  }

  /** How many times faster an engine is than the best peer; NaN if any one is missing. */
  double speedUp(Engine engine) {
    double best = peers.stream().mapToDouble(peer -> throughput(peer).median()).max().orElseThrow();
    return throughput(engine).median() / best;
  }
}
