package dev.strobe.portable.stage;

import dev.strobe.operators.element.ElementType;
import dev.strobe.operators.layout.Encoding;
import dev.strobe.portable.worker.BundleDescriptor;
import dev.strobe.portable.worker.Workers;
import java.io.Serializable;
import java.util.List;
import java.util.Map;

/**
 * Fused steps of another SDK, and the collections around them as Strobe sees them.
 *
 * @param transform the name of the first step
 * @param names of all steps, by the ids that the worker knows them by
 * @param shownInput what the worker has encoded in the input's bytes
 * @param sideInputs by their tags
 * @param batch whether a bundle may wait for input without limit
 * @param writesFiles whether any step is part of one of Beam's file writes
 */
public record StageSpec<InputT>(
    String transform,
    Workers.Reference workers,
    BundleDescriptor descriptor,
    Map<String, String> names,
    ElementType<InputT> input,
    Encoding shownInput,
    List<ElementType<Object>> outputs,
    Map<String, ElementType<Object>> sideInputs,
    boolean batch,
    boolean writesFiles)
    implements Serializable {

  /** A worker loads no DoFn before its first bundle. */
  void startWorkers(int parallelism) throws InterruptedException {
    for (int partition = 0; partition < parallelism; partition++) {
      var unused = workers.lease(descriptor.environment(), partition);
    }
  }
}
