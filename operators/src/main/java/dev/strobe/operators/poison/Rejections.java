package dev.strobe.operators.poison;

import static dev.strobe.execution.operator.Timestamps.END_OF_TIME;
import static java.util.Objects.requireNonNull;

import dev.strobe.connector.source.RawRecord;
import dev.strobe.connector.source.RecordParser;
import dev.strobe.connector.source.Rejection;
import dev.strobe.execution.operator.CallRecord;
import dev.strobe.execution.operator.Deadline;
import dev.strobe.execution.operator.Feeding;
import dev.strobe.execution.operator.OperatorContext;
import dev.strobe.operators.element.Codec;
import dev.strobe.operators.element.Element;
import dev.strobe.operators.element.ElementType;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.values.TimestampedValue;
import org.apache.beam.sdk.values.WindowingStrategy;
import org.joda.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Judges the records that one task's source could not parse, and feeds them back. Parsing has no
 * effects, so a record is set aside without a restart, and any other may serve to test the parser.
 */
public final class Rejections implements AutoCloseable {
  private static final ElementType<RawRecord> TYPE =
      new ElementType<>(new RawRecordCoder(), WindowingStrategy.globalDefault());

  private final OperatorContext context;
  private final Supplier<Optional<RecordParser>> parsers;
  private final CallRecorder<RawRecord> recorder;
  private @Nullable RecordParser parser;

  public Rejections(OperatorContext context, Supplier<Optional<RecordParser>> parsers) {
    this.context = context;
    this.parsers = parsers;
    this.recorder = new CallRecorder<>(context, TYPE);
  }

  /** Returns the record of a call of the kind {@link FailedCall.Kind#RAW_RECORD}. */
  public static RawRecord recordOf(FailedCall call) {
    return Codec.of(TYPE.coder()).fromBytes(requireNonNull(call.element()).value());
  }

  /** Sets the record aside, or fails the task. */
  public void reject(Rejection rejection) {
    RawRecord record = rejection.record();
    long timestamp =
        Math.max(
            BoundedWindow.TIMESTAMP_MIN_VALUE.getMillis(),
            Math.min(record.timestamp(), ElementType.END_OF_GLOBAL_WINDOW));
    CallRecord call =
        recorder.describeAs(
            FailedCall.Kind.RAW_RECORD,
            Element.inGlobalWindow(record, Instant.ofEpochMilli(timestamp)),
            record.position(),
            rejection.cause());
    PoisonRule.Verdict verdict =
        context.poison().setsAside() ? verdictOn(rejection) : PoisonRule.Verdict.OUTAGE;
    if (verdict != PoisonRule.Verdict.POISON) {
      RuntimeException failed = context.fail(rejection.cause(), call);
      throw verdict == PoisonRule.Verdict.UNPROVEN
          ? Failures.undecided(failed, /* followsProgress= */ false)
          : failed;
    }
    context.poison().setAside(call);
    context.epochs().requestCommit();
  }

  /** A record that passes on a second try is not emitted here: a restart reads it in its order. */
  private PoisonRule.Verdict verdictOn(Rejection rejection) {
    RecordParser judge;
    try {
      judge = parser();
    } catch (RuntimeException e) {
      rejection.cause().addSuppressed(e);
      return PoisonRule.Verdict.OUTAGE;
    }
    if (judge == null) {
      return PoisonRule.Verdict.OUTAGE;
    }
    Failures.Kind first = kindOf(rejection.cause(), judge);
    if (first == Failures.Kind.FATAL || first == Failures.Kind.OUTAGE) {
      return PoisonRule.Verdict.OUTAGE;
    }
    if (first != Failures.Kind.BAD_DATA
        && rejection.neighbors().stream().allMatch(other -> failureOf(other, judge) != null)) {
      return PoisonRule.Verdict.UNPROVEN;
    }
    Exception again = failureOf(rejection.record(), judge);
    return again != null && kindOf(again, judge) == first
        ? PoisonRule.Verdict.POISON
        : PoisonRule.Verdict.OUTAGE;
  }

  private static Failures.Kind kindOf(Throwable failure, RecordParser judge) {
    Failures.Kind kind = Failures.kindOf(failure);
    if (kind == Failures.Kind.FATAL || kind == Failures.Kind.OUTAGE) {
      return kind;
    }
    return switch (judge.blame(failure)) {
      case RECORD -> Failures.Kind.BAD_DATA;
      case OUTAGE -> Failures.Kind.OUTAGE;
      case UNKNOWN -> kind;
    };
  }

  private static @Nullable Exception failureOf(RawRecord record, RecordParser judge) {
    try {
      var unused = judge.parse(record);
      return null;
    } catch (Exception e) {
      return e;
    }
  }

  /** Parses a letter's record, and emits its element. A letter that still fails is kept. */
  public Feeding feedBack(
      FailedCall call, Deadline deadline, BiConsumer<RawRecord, Element<Object>> output) {
    if (call.kind() != FailedCall.Kind.RAW_RECORD) {
      return new Feeding.Kept("Its step is now a source, which takes only raw records.");
    }
    RawRecord record = recordOf(call);
    TimestampedValue<?> parsed;
    try {
      RecordParser present = parser();
      if (present == null) {
        return new Feeding.Kept("Its step is now of a kind that parses no records.");
      }
      parsed = present.parse(record);
    } catch (Exception e) {
      // The message may quote the record.
      return new Feeding.Kept("Parsing it still fails, with %s.".formatted(e.getClass().getName()));
    }
    long timestamp = parsed.getTimestamp().getMillis();
    long watermark = context.time().outputWatermark();
    if (watermark >= END_OF_TIME) {
      return new Feeding.Kept("Its source has ended.");
    }
    // The deadline is for the raw record's timestamp, and says nothing of an earlier window.
    boolean mayBeLate =
        watermark > deadline.watermark()
            || (timestamp < call.timestamp()
                && deadline.watermark() < ElementType.END_OF_GLOBAL_WINDOW);
    if (timestamp < watermark && mayBeLate) {
      return new Feeding.Kept(deadline.explain());
    }
    output.accept(record, Element.inGlobalWindow(parsed.getValue(), parsed.getTimestamp()));
    return new Feeding.Taken();
  }

  private @Nullable RecordParser parser() {
    if (parser == null) {
      parser = parsers.get().orElse(null);
    }
    return parser;
  }

  @Override
  public void close() {
    if (parser != null) {
      parser.close();
    }
  }
}
