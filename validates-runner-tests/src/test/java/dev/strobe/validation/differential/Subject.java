package dev.strobe.validation.differential;

import java.nio.file.Path;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;

/** One of the transforms that Strobe replaces or specialises, with generated settings. */
interface Subject {
  /**
   * Applies the transform.
   *
   * @param folder its own, for files
   * @return what reads the results once the job has ended. It gives only facts that are the same in
   *     every result that Beam's model allows, in any order.
   */
  Supplier<Stream<String>> apply(PCollection<KV<String, Integer>> elements, Path folder);

  /** Whether its results show no trace of the elements that a restart replays. */
  default boolean isExactlyOnce() {
    return false;
  }
}
