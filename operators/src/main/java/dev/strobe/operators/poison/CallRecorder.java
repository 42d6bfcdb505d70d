package dev.strobe.operators.poison;

import static java.util.Objects.requireNonNull;

import dev.strobe.execution.operator.CallRecord;
import dev.strobe.execution.operator.Cancellation;
import dev.strobe.execution.operator.OperatorContext;
import dev.strobe.execution.operator.StepException;
import dev.strobe.operators.cells.CellRow;
import dev.strobe.operators.cells.RawCells;
import dev.strobe.operators.copy.Copier;
import dev.strobe.operators.element.ByteSink;
import dev.strobe.operators.element.Codec;
import dev.strobe.operators.element.Element;
import dev.strobe.operators.element.ElementCodec;
import dev.strobe.operators.element.ElementType;
import dev.strobe.operators.element.KeyHasher;
import dev.strobe.operators.layout.Encoding;
import dev.strobe.operators.layout.Encodings;
import dev.strobe.operators.layout.Layout;
import dev.strobe.operators.layout.StateField;
import dev.strobe.operators.layout.StateItem;
import dev.strobe.operators.layout.Windowing;
import dev.strobe.operators.secrets.ElementMasks;
import dev.strobe.operators.secrets.SecretHidingCoder;
import dev.strobe.operators.state.StateRow;
import dev.strobe.operators.view.SideInputs;
import dev.strobe.operators.view.ViewSpec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.transforms.windowing.GlobalWindow;
import org.jspecify.annotations.Nullable;

/** Copies the input of one step's calls, and describes those that fail as {@link FailedCall}s. */
public final class CallRecorder<InputT> {
  private static final int LARGEST_INPUT_BYTES = 16 << 20;
  private static final int LARGEST_STATE_BYTES = 1 << 20;
  private static final int LARGEST_VIEW_BYTES = 256 << 10;
  private static final int ITEM_BYTES = 16;

  /** Ends the reading of a collection early. */
  private static final class TooLarge extends RuntimeException {
    TooLarge() {
      super(null, null, false, false);
    }
  }

  private final class Copied implements Call.Saved<InputT> {
    private final InputT value;

    Copied(InputT value) {
      this.value = value;
    }

    @Override
    public InputT newCopy() {
      InputT copy = copier.copy(value);
      return copy == null ? values.fromBytes(encoded()) : copy;
    }

    @Override
    public byte[] encoded() {
      return values.toBytes(value);
    }
  }

  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  private record Encoded<T>(Codec<T> codec, byte[] encoded) implements Call.Saved<T> {
    @Override
    public T newCopy() {
      return codec.fromBytes(encoded);
    }
  }

  private final OperatorContext context;
  private final ElementType<InputT> type;
  private final @Nullable Encoding workerEncoding;
  private final ElementMasks masks;
  private final Codec<InputT> values;
  private final Copier<InputT> copier;
  private final ByteSink buffer = new ByteSink(128, LARGEST_INPUT_BYTES);
  private final IdentityHashMap<Coder<?>, Encoding> encodings = new IdentityHashMap<>();
  private @Nullable Encoding windowEncoding;
  private @Nullable Layout layout;
  private SideInputs sideInputs = SideInputs.NONE;

  public CallRecorder(OperatorContext context, ElementType<InputT> type) {
    this(context, type, null);
  }

  /** For a step of another SDK, whose elements Strobe itself knows only as bytes. */
  public CallRecorder(
      OperatorContext context, ElementType<InputT> type, @Nullable Encoding workerEncoding) {
    this.workerEncoding = workerEncoding;
    this.context = context;
    // A call has the step's own masks, whether or not the job has a checkpoint.
    this.type = type.withCoder(SecretHidingCoder.unwrap(type.coder()));
    this.masks = ElementMasks.of(context.lineage());
    this.values = Codec.of(this.type.coder());
    this.copier = Copier.of(this.type.coder());
  }

  public void use(SideInputs views) {
    sideInputs = views;
  }

  /** Returns a call that has the element as it is now. */
  @SuppressWarnings("ReferenceEquality") // A value is its own copy if it cannot change.
  public Call<InputT> callFor(StateRow.@Nullable Id row, Element<InputT> element) {
    InputT copy = copier.copy(element.getValue());
    if (copy != null) {
      return new Call<>(
          row, element, copy == element.getValue() ? null : new Copied(copy), copier.bytes());
    }
    try {
      values.write(element.getValue(), buffer.reset());
      return new Call<>(row, element, new Encoded<>(values, buffer.toByteArray()), buffer.size());
    } catch (RuntimeException unfit) {
      return new Call<>(row, element, null, -1);
    }
  }

  /** Fails the task for a call that has run unguarded, and so may have changed its input. */
  public RuntimeException failAfter(Throwable failure, Supplier<Call<InputT>> call) {
    return fail(failure, () -> describe(call.get(), failure, false, null));
  }

  /** Fails the task for a call whose changes to the row, if it has one, are undone. */
  public RuntimeException fail(Throwable failure, Call<InputT> call, @Nullable CellRow row) {
    // Without a call, the step that emitted an unfit element becomes a suspect too.
    return call.isRepeatable()
        ? fail(failure, () -> describe(call, failure, true, row))
        : context.fail(failure);
  }

  private RuntimeException fail(Throwable failure, Supplier<FailedCall> call) {
    boolean isNamed = StepException.in(failure).map(StepException::call).isPresent();
    if (isNamed
        || failure instanceof OutOfMemoryError
        || Cancellation.ofThisThread().isCancelled()) {
      return context.fail(failure);
    }
    try {
      FailedCall described = call.get();
      return described.kind() == FailedCall.Kind.ELEMENT && described.element() == null
          ? context.fail(failure)
          : context.fail(failure, described.toRecord());
    } catch (RuntimeException cannotDescribe) {
      return context.fail(failure);
    }
  }

  /** Makes a dead letter of a call whose changes to the row, if it has one, are undone. */
  public void setAside(Throwable failure, Call<InputT> call, @Nullable CellRow row) {
    context.poison().setAside(describe(call, failure, true, row).toRecord());
  }

  /**
   * Describes a call that is not {@code @ProcessElement}'s for an element, but has a like input.
   */
  public CallRecord describeAs(
      FailedCall.Kind kind, Element<InputT> input, @Nullable String source, Throwable failure) {
    Call<InputT> call = new Call<>(null, input, null, 0);
    return new FailedCall(
            kind,
            context.name(),
            true,
            call.timestamp(),
            windowsOf(call),
            inputOf(call, kind == FailedCall.Kind.RAW_RECORD ? ElementMasks.NONE : masks),
            null,
            null,
            List.of(),
            source,
            context.time().inputWatermark(),
            context.time().clock().millis(),
            FailedCall.Thrown.of(failure).without(masks))
        .toRecord();
  }

  private FailedCall describe(
      Call<InputT> call, Throwable failure, boolean isExact, @Nullable CellRow row) {
    call.detach(context.poison());
    return new FailedCall(
        call.kind,
        context.name(),
        isExact,
        call.timestamp(),
        windowsOf(call),
        call.kind == FailedCall.Kind.ELEMENT && call.isRepeatable() ? inputOf(call, masks) : null,
        call.kind == FailedCall.Kind.TIMER ? call.timer() : null,
        call.hasRow() ? keyOf(call.row(), row) : null,
        isExact ? sideInputsFor(Element.firstOf(call.windows())) : List.of(),
        call.source,
        context.time().inputWatermark(),
        context.time().clock().millis(),
        FailedCall.Thrown.of(StepException.in(failure).map(Throwable::getCause).orElse(failure))
            .without(masks));
  }

  private FailedCall.Windows windowsOf(Call<InputT> call) {
    Codec<BoundedWindow> codec = Codec.of(type.windowCoder());
    Collection<? extends BoundedWindow> windows = call.windows();
    BoundedWindow first = Element.firstOf(windows);
    String text = first instanceof GlobalWindow ? "the global window" : "the window " + first;
    return new FailedCall.Windows(
        windowEncoding(),
        windows.stream().map(codec::toBytes).toList(),
        windows.size() == 1 ? text : "%s and %d more".formatted(text, windows.size() - 1));
  }

  private FailedCall.Input inputOf(Call<InputT> call, ElementMasks secrets) {
    ByteSink metadata = new ByteSink();
    ElementCodec.writeMetadata(call.element().metadata(), metadata);
    byte[] value = call.encodeValue(values);
    byte[] masked = secrets.hide(type.coder(), value);
    return new FailedCall.Input(
        encodingOf(type.coder()),
        masked,
        metadata.toByteArray(),
        !Arrays.equals(masked, value),
        workerEncoding);
  }

  private FailedCall.Key keyOf(StateRow.Id id, @Nullable CellRow row) {
    Map<String, List<StateItem>> state = new TreeMap<>();
    boolean isWhole = row != null;
    if (row != null) {
      for (Map.Entry<String, StateField> field : layout().slots().entrySet()) {
        List<StateItem> items = new ArrayList<>();
        isWhole &= copy(row, field.getKey(), field.getValue().form(), items);
        state.put(field.getKey(), items);
      }
    }
    return new FailedCall.Key(
        requireNonNull(context.stateLayout()),
        id.key(),
        KeyHasher.keyGroupOf(id.hash()),
        state,
        row == null ? List.of() : RawCells.timersOf(row),
        isWhole);
  }

  /** Returns whether all of the state id's items fit. */
  private static boolean copy(CellRow row, String id, StateField.Form form, List<StateItem> into) {
    long[] room = {LARGEST_STATE_BYTES};
    try {
      RawCells.forEach(
          row,
          id,
          form,
          item -> {
            room[0] -= ITEM_BYTES + item.head().length + item.value().length;
            if (room[0] < 0) {
              throw new TooLarge();
            }
            into.add(item);
          });
      return true;
    } catch (TooLarge e) {
      return false;
    }
  }

  @SuppressWarnings("unchecked") // A view's elements are of its coder's type.
  private List<FailedCall.SideInput> sideInputsFor(BoundedWindow window) {
    List<FailedCall.SideInput> copies = new ArrayList<>();
    for (ViewSpec view : sideInputs.views()) {
      Codec<Object> codec = Codec.of((Coder<Object>) view.type().coder());
      List<Object> all = sideInputs.elementsOf(view, window);
      List<byte[]> kept = new ArrayList<>();
      boolean isMasked = false;
      for (long bytes = 0; kept.size() < all.size() && bytes < LARGEST_VIEW_BYTES; ) {
        byte[] element = codec.toBytes(all.get(kept.size()));
        byte[] masked = masks.hide(view.type().coder(), element);
        isMasked |= !Arrays.equals(masked, element);
        kept.add(masked);
        bytes += ITEM_BYTES + element.length;
      }
      copies.add(
          new FailedCall.SideInput(
              view.tag(),
              view.publisher(),
              encodingOf(view.type().coder()),
              kept,
              kept.size() == all.size(),
              isMasked));
    }
    return copies;
  }

  ElementType<InputT> type() {
    return type;
  }

  SideInputs sideInputs() {
    return sideInputs;
  }

  ElementMasks masks() {
    return masks;
  }

  Encoding encodingOf(Coder<?> coder) {
    return encodings.computeIfAbsent(coder, Encodings::of);
  }

  Encoding windowEncoding() {
    if (windowEncoding == null) {
      windowEncoding = Windowing.ofElements(type).windows();
    }
    return windowEncoding;
  }

  Layout layout() {
    if (layout == null) {
      layout = Layout.parse(requireNonNull(context.stateLayout()));
    }
    return layout;
  }
}
