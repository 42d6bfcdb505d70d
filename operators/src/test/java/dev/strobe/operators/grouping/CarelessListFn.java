package dev.strobe.operators.grouping;

import java.util.ArrayList;
import java.util.List;
import org.apache.beam.sdk.transforms.Combine;

/** Lists its inputs. Merging ruins every argument, and the output is the accumulator itself. */
final class CarelessListFn extends Combine.CombineFn<Long, List<Long>, List<Long>> {
  private static final long serialVersionUID = 1L;
  private static final long POISON = -1;

  @Override
  public List<Long> createAccumulator() {
    return new ArrayList<>();
  }

  @Override
  public List<Long> addInput(List<Long> list, Long input) {
    list.add(input);
    return list;
  }

  @Override
  public List<Long> mergeAccumulators(Iterable<List<Long>> lists) {
    List<Long> merged = null;
    for (List<Long> list : lists) {
      if (merged != null) {
        list.addAll(merged);
        merged.add(POISON);
      }
      merged = list;
    }
    return merged == null ? createAccumulator() : merged;
  }

  @Override
  public List<Long> extractOutput(List<Long> list) {
    return list;
  }
}
