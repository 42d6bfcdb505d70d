package dev.strobe.flink.source;

import dev.strobe.execution.plan.Step;
import dev.strobe.flink.beam.SavedTimer;
import dev.strobe.flink.beam.SavedTimers;
import dev.strobe.flink.beam.SavedValues;
import dev.strobe.flink.format.KeyedEntry;
import dev.strobe.flink.format.SavedKeyGroup;
import dev.strobe.flink.plan.ImportPlan;
import dev.strobe.flink.plan.KeyedConverter;
import dev.strobe.flink.plan.Move;
import dev.strobe.flink.plan.Target;
import dev.strobe.operators.layout.Layout;
import dev.strobe.operators.source.SeenIds;
import java.util.Iterator;
import java.util.Objects;
import java.util.Set;
import org.apache.beam.sdk.coders.BigEndianLongCoder;
import org.apache.beam.sdk.coders.ByteArrayCoder;
import org.apache.beam.sdk.state.TimeDomain;
import org.apache.beam.sdk.transforms.Deduplicate;

/** Moves the record ids by which a source's repeats are dropped. */
final class SeenIdMapper {
  private static final String ROLE = "deduplicate";

  /** Has the time at which each id was last seen, under the id's plain bytes. */
  private static final String LAST_SEEN = "dedup-cache";

  /** What follows the wrapper of a source. It has each id's timer, under the encoded id. */
  private static final String DEDUPLICATE =
      "/Deduplicate.WithRepresentativeValues/Deduplicate.KeyedValues/ParDo(Deduplicate)/ParMultiDo(Deduplicate)";

  private SeenIdMapper() {}

  static void map(ImportPlan plan, Step read) {
    Step step =
        plan.job().plan().steps().stream()
            .filter(each -> each.path().equals(read.path().withRole(ROLE)))
            .findAny()
            .orElseThrow();
    String name = ImportPlan.transformOf(read);
    plan.operator(name + "/__deduplicated__")
        .ifPresent(
            operator ->
                plan.add(
                    new Move.Keyed(
                        operator,
                        Set.of(LAST_SEEN),
                        step,
                        target -> new Converter(idsOf(step, target)))));
    plan.operator(name + DEDUPLICATE)
        .ifPresent(
            operator ->
                plan.add(
                    new Move.Keyed(
                        operator,
                        Set.of("seen", SavedKeyGroup.PENDING_TIMERS, "watermark-holds"),
                        step,
                        target -> new Converter(idsOf(step, target)))));
  }

  private static SeenIds idsOf(Step step, Target target) {
    return new SeenIds(
        Layout.parse(Objects.requireNonNull(step.stateLayout())), target.store(), target.memory());
  }

  private record Converter(SeenIds ids) implements KeyedConverter {
    private static final SavedValues<Long> TIMES =
        SavedValues.unchanged("record ids", BigEndianLongCoder.of());
    private static final SavedValues<byte[]> IDS =
        SavedValues.unchanged("record ids", ByteArrayCoder.of());

    @Override
    public void convert(byte[] key, Iterator<KeyedEntry> entries) {
      while (entries.hasNext()) {
        KeyedEntry entry = entries.next();
        if (entry.state().name().equals(LAST_SEEN)) {
          ids.add(key, TIMES.decode(Objects.requireNonNull(entry.value())));
        } else if (SavedTimers.isTimer(entry)) {
          SavedTimer expiry = SavedTimers.read(entry);
          if (expiry.domain() == TimeDomain.PROCESSING_TIME) {
            ids.add(IDS.decode(key), expiry.time() - Deduplicate.DEFAULT_DURATION.getMillis());
          }
        }
      }
    }

    @Override
    public void finish() {
      ids.save();
    }
  }
}
