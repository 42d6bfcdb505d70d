package dev.strobe.operators.poison;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.strobe.execution.operator.CallRecord;
import dev.strobe.execution.operator.ForeignException;
import dev.strobe.execution.operator.Timestamps;
import dev.strobe.operators.cells.RowTimer;
import dev.strobe.operators.element.Whereabouts;
import dev.strobe.operators.layout.Encoding;
import dev.strobe.operators.layout.Layout;
import dev.strobe.operators.layout.StateItem;
import dev.strobe.operators.layout.TimerIds;
import dev.strobe.operators.secrets.ElementMasks;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import java.util.Map;
import org.apache.beam.sdk.util.UserCodeException;
import org.jspecify.annotations.Nullable;

/**
 * A call to a DoFn that failed, with all that is needed to list it without the job's classes, and
 * to make it again with them. Dead letters and saved failures hold it as JSON, under the names of
 * these records' components and enum's constants, which therefore never change.
 *
 * <p>All bytes are in their coders' nested encoding.
 *
 * @param step the name that the step had at the time
 * @param isExact whether the input and the state were taken before the call. If not, the DoFn may
 *     have changed the input, and the state is missing.
 * @param timestamp the element's, or that of the output of the timer or the expiration
 * @param element null unless the call was for an element, and that could be encoded
 * @param timer the timer that fired
 * @param key null unless the DoFn has state or timers
 * @param source the record that the stage's source was at, as in "payments-3 at offset 17"
 * @param watermark the step's input watermark
 * @param failedAt in milliseconds since 1970
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record FailedCall(
    Kind kind,
    String step,
    boolean isExact,
    long timestamp,
    Windows windows,
    @Nullable Input element,
    @Nullable RowTimer timer,
    @Nullable Key key,
    List<SideInput> sideInputs,
    @Nullable String source,
    long watermark,
    long failedAt,
    Thrown thrown) {

  private static final JsonMapper JSON = new JsonMapper();

  /** What the call was for. */
  public enum Kind {
    ELEMENT,
    TIMER,
    WINDOW_EXPIRATION,
    /**
     * A splittable DoFn's. The element is the pair of its input, restriction and estimator state.
     */
    RESTRICTION,
    /** A source's parser's. The element is a {@link dev.strobe.connector.source.RawRecord}. */
    RAW_RECORD
  }

  /**
   * The call's windows. Only a DoFn that ignores windows gets an element in several at once.
   *
   * @param text for people
   */
  public record Windows(Encoding encoding, List<byte[]> values, String text) {}

  /**
   * An element.
   *
   * @param metadata its pane and the like, for {@code ElementCodec.readMetadata}
   * @param isMasked whether masks stand for secrets in the value
   * @param workerEncoding what another SDK has encoded in the same bytes, if one has
   */
  public record Input(
      Encoding encoding,
      byte[] value,
      byte[] metadata,
      boolean isMasked,
      @Nullable Encoding workerEncoding) {

    /** Returns the encoding by which users know the element. */
    public Encoding shown() {
      return workerEncoding == null ? encoding : workerEncoding;
    }
  }

  /**
   * A key, with its state and timers in the call's window as they were before the call. A timer
   * that fired is no longer among them.
   *
   * @param layout the step's {@link Layout}, as JSON, which has the encodings of the key and state
   * @param state the items by state id
   * @param isWhole false if the state was too large to keep all of it, or was not taken
   */
  public record Key(
      String layout,
      byte[] value,
      int group,
      Map<String, List<StateItem>> state,
      List<RowTimer> timers,
      boolean isWhole) {

    /** Stands for the key in logs. */
    public String digest() {
      return Whereabouts.digestOf(value);
    }
  }

  /**
   * The contents of one of the DoFn's views for the call's window, before its ViewFn is applied.
   *
   * @param publisher the step that publishes the view, whose name lasts from run to run
   * @param isWhole false if it was too large to keep all of it
   * @param isMasked whether masks stand for secrets in the elements
   */
  public record SideInput(
      String tag,
      String publisher,
      Encoding encoding,
      List<byte[]> elements,
      boolean isWhole,
      boolean isMasked) {}

  /** An exception. Its message and its trace may quote the record. */
  public record Thrown(String type, String message, String stackTrace) {
    private static final int LONGEST_TEXT = 32 * 1024;

    /** Describes what user code itself threw. */
    public static Thrown of(Throwable failure) {
      Throwable own = failure;
      while (own instanceof UserCodeException && own.getCause() != null) {
        own = own.getCause();
      }
      StringWriter trace = new StringWriter();
      own.printStackTrace(new PrintWriter(trace));
      String message = own.getMessage();
      return new Thrown(
          ForeignException.typeNameOf(own),
          message == null ? "" : cut(message),
          cut(trace.toString()));
    }

    Thrown without(ElementMasks secrets) {
      return new Thrown(type, secrets.hideIn(message), secrets.hideIn(stackTrace));
    }

    private static String cut(String text) {
      return text.substring(0, Math.min(text.length(), LONGEST_TEXT));
    }
  }

  public static FailedCall parse(byte[] contents) {
    try {
      return JSON.readValue(contents, FailedCall.class);
    } catch (IOException e) {
      // The parser's message would quote the contents.
      throw new IllegalArgumentException(
          "The failed call is damaged, or was saved by a newer version of Strobe.");
    }
  }

  /** Returns the call in the form in which the engine carries and stores it. */
  public CallRecord toRecord() {
    try {
      return new CallRecord(step, toString(), timestamp, isExact, JSON.writeValueAsBytes(this));
    } catch (JsonProcessingException e) {
      throw new IllegalStateException("Cannot describe a call of " + step, e);
    }
  }

  /** Names the call without its key or its contents, for logs and messages. */
  @Override
  public String toString() {
    if (kind == Kind.RAW_RECORD) {
      return "the record of %s, which it cannot parse".formatted(source);
    }
    String what =
        timer != null
            ? "the timer \"%s\"".formatted(TimerIds.declared(timer.name().storedId()))
            : kind == Kind.ELEMENT
                ? "an element"
                : kind == Kind.RESTRICTION
                    ? "a restriction of an element"
                    : "a window's expiration";
    return what
        + (key == null ? "" : " of the key #%s".formatted(key.digest()))
        + " with the timestamp "
        + Timestamps.describe(timestamp)
        + ", in "
        + windows.text()
        + (source == null ? "" : ", from " + source);
  }
}
