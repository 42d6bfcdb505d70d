package dev.strobe.flink.plan;

import java.io.IOException;

/** Finds the Flink operators of one kind of step, and says how their state moves. */
public interface StateMapper {
  /**
   * Reads the savepoint, and writes nothing. It also runs under {@code strobe check}, so it asks an
   * outside system only what the savepoint cannot tell: Kafka about {@code withEOS}, and a source
   * whose splits differ from it about how it would split now.
   */
  void map(ImportPlan plan) throws IOException;
}
