package dev.strobe.flink.grouping;

import dev.strobe.execution.plan.Step;
import dev.strobe.flink.beam.Namespaces;
import dev.strobe.flink.beam.SavedCoders;
import dev.strobe.flink.beam.SavedKeys;
import dev.strobe.flink.beam.SavedValues;
import dev.strobe.flink.format.KeyedEntry;
import dev.strobe.flink.format.SavedOperator;
import dev.strobe.flink.format.SavepointException;
import dev.strobe.flink.plan.ImportPlan;
import dev.strobe.flink.plan.KeyedConverter;
import dev.strobe.flink.plan.Move;
import dev.strobe.operators.grouping.GroupingSpec;
import dev.strobe.operators.grouping.GroupingWriter;
import java.util.Iterator;
import java.util.function.LongConsumer;
import org.apache.beam.sdk.values.WindowingStrategy.AccumulationMode;

/** Turns the keyed state of Flink's {@code WindowDoFnOperator} into a grouping's. */
public final class GroupingConverter implements KeyedConverter {
  private final Step step;
  private final SavedBuffers buffers;
  private final SavedKeys<?> keys;
  private final Namespaces namespaces;
  private final GroupingWriter writer;
  private final LongConsumer watermarks;

  private GroupingConverter(
      Step step,
      SavedValues<?> keys,
      SavedBuffers buffers,
      GroupingWriter writer,
      LongConsumer watermarks) {
    GroupingSpec<?, ?> spec = GroupingWriter.specOf(step.factory()).orElseThrow();
    this.step = step;
    this.buffers = buffers;
    this.keys = new SavedKeys<>(keys);
    this.namespaces = new Namespaces(spec.windowing().getWindowFn());
    this.writer = writer;
    this.watermarks = watermarks;
  }

  /**
   * Adds the move of an operator's windows to the plan.
   *
   * @param to a step for which {@link GroupingWriter#specOf} has a result
   * @param savedMode the accumulation mode that the pipeline declares, which the step may not have
   */
  public static void addMove(
      ImportPlan plan,
      SavedOperator from,
      Step to,
      AccumulationMode savedMode,
      SavedBuffers buffers) {
    GroupingSpec<?, ?> spec = GroupingWriter.specOf(to.factory()).orElseThrow();
    SavedValues<?> keys = new SavedCoders(plan, to).keys(from, spec.keyCoder());
    LongConsumer watermarks = plan.watermarksOf(to);
    plan.add(
        new Move.Keyed(
            from,
            SavedWindows.STATES,
            to,
            target ->
                new GroupingConverter(
                    to,
                    keys,
                    buffers,
                    new GroupingWriter(
                        to.factory(), savedMode, target.store(), target.ids(), plan.options()),
                    watermarks)));
  }

  @Override
  public void convert(byte[] savedKey, Iterator<KeyedEntry> entries) {
    try {
      byte[] key = keys.convert(savedKey);
      SavedWindows windows = new SavedWindows(entries, namespaces, buffers, watermarks);
      writer.write(key, windows.mergingWindows(), windows);
    } catch (GroupingWriter.MismatchException e) {
      throw new SavepointException(
          ("The savepoint's state of \"%s\" does not fit this job: %s. Use the windowing that the"
                  + " job had on Flink, or drop the state with --dropState.")
              .formatted(step.path().label(), e.getMessage()),
          e);
    }
  }

  @Override
  public void finish() {}
}
