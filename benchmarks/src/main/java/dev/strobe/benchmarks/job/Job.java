package dev.strobe.benchmarks.job;

import java.io.Serializable;
import java.nio.file.Path;

/** Work that the harness sends to an engine's JVM. Its result travels back serialized too. */
public interface Job<ResultT> extends Serializable {
  /** Does the work, keeping all files in {@code folder}, which is deleted afterwards. */
  ResultT run(Path folder) throws Exception;
}
