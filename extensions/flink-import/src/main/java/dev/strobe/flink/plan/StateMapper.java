package dev.strobe.flink.plan;

import java.io.IOException;

/** Finds the Flink operators of one kind of step, and says how their state moves. */
public interface StateMapper {
  /** Reads the savepoint, but writes nothing and connects to nothing else. */
  void map(ImportPlan plan) throws IOException;
}
