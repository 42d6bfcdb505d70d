package dev.strobe.operators.poison;

import static java.util.Objects.requireNonNull;

import dev.strobe.execution.operator.PoisonControl;
import dev.strobe.operators.cells.RowTimer;
import dev.strobe.operators.element.Codec;
import dev.strobe.operators.element.Element;
import dev.strobe.operators.state.StateRow;
import java.util.Collection;
import java.util.List;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.jspecify.annotations.Nullable;

/** A call to a DoFn that can be made any number of times, always with its original input. */
public final class Call<InputT> {
  private static final int OWN_BYTES = 200;

  /** A value that could change, as it was at first. */
  interface Saved<T> {
    T newCopy();

    byte[] encoded();
  }

  final FailedCall.Kind kind;
  private final StateRow.@Nullable Id row;
  private final @Nullable RowTimer timer;

  /** If its value has been saved, the element's own value is good for one immediate try. */
  private final @Nullable Element<InputT> element;

  private final @Nullable Saved<InputT> saved;
  private final long valueBytes;
  private boolean isPristine = true;

  boolean isFedBack;
  @Nullable String source;
  boolean knowsSource;

  // Only the queue uses these.
  boolean isSettled;
  @Nullable HeldOutput output;

  private Call(FailedCall.Kind kind, StateRow.@Nullable Id row, @Nullable RowTimer timer) {
    this.kind = kind;
    this.row = row;
    this.timer = timer;
    this.element = null;
    this.saved = null;
    this.valueBytes = 0;
  }

  /** The size is negative if the value can change, and could not be encoded. */
  Call(
      StateRow.@Nullable Id row,
      Element<InputT> element,
      @Nullable Saved<InputT> saved,
      long valueBytes) {
    this.kind = FailedCall.Kind.ELEMENT;
    this.row = row;
    this.timer = null;
    this.element = element;
    this.saved = saved;
    this.valueBytes = valueBytes;
  }

  public static <InputT> Call<InputT> ofTimer(StateRow.Id row, RowTimer timer) {
    return new Call<>(FailedCall.Kind.TIMER, row, timer);
  }

  public static <InputT> Call<InputT> ofExpiration(StateRow.Id row) {
    return new Call<>(FailedCall.Kind.WINDOW_EXPIRATION, row, null);
  }

  public FailedCall.Kind kind() {
    return kind;
  }

  /** The key and window of a call to a DoFn with state. */
  public StateRow.Id row() {
    return requireNonNull(row);
  }

  public RowTimer timer() {
    return requireNonNull(timer);
  }

  /** Returns the element for one try. */
  public Element<InputT> takeElement() {
    boolean wasPristine = isPristine;
    isPristine = false;
    return wasPristine || saved == null ? element() : element().withValue(saved.newCopy());
  }

  byte[] encodeValue(Codec<InputT> codec) {
    return saved == null ? codec.toBytes(element().getValue()) : saved.encoded();
  }

  /** False for an element that is too large to copy, or that its coder rejects. */
  public boolean isRepeatable() {
    return valueBytes >= 0;
  }

  /** Whether it comes from a dead letter. */
  public boolean isFedBack() {
    return isFedBack;
  }

  Element<InputT> element() {
    return requireNonNull(element);
  }

  boolean hasRow() {
    return row != null;
  }

  /** Prepares the call to outlast the one that delivered it, after which its value may change. */
  void detach(PoisonControl poison) {
    isPristine = false;
    if (!knowsSource) {
      knowsSource = true;
      source = kind == FailedCall.Kind.ELEMENT ? poison.sourcePosition() : null;
    }
  }

  long heapBytes() {
    return OWN_BYTES + 3 * valueBytes;
  }

  long timestamp() {
    if (element != null) {
      return element.getTimestamp().getMillis();
    }
    return timer != null
        ? timer.outputTime()
        : requireNonNull(row().window()).maxTimestamp().getMillis();
  }

  Collection<? extends BoundedWindow> windows() {
    return element != null ? element.getWindows() : List.of(requireNonNull(row().window()));
  }
}
