package dev.strobe.operators.pardo;

import static java.util.Objects.requireNonNullElse;

import dev.strobe.execution.operator.MemoryAccount;
import dev.strobe.execution.operator.Receiver;
import dev.strobe.operators.cells.CellRow;
import dev.strobe.operators.cells.RowAccess;
import dev.strobe.operators.cells.RowStateInternals;
import dev.strobe.operators.cells.RowTimer;
import dev.strobe.operators.element.Codec;
import dev.strobe.operators.element.Element;
import dev.strobe.operators.element.KeyHasher;
import dev.strobe.operators.state.Overflow;
import dev.strobe.operators.state.RowCache;
import dev.strobe.operators.state.RowIds;
import dev.strobe.operators.state.UniqueIds;
import dev.strobe.operators.view.SideInputs;
import dev.strobe.state.ByteStore;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.apache.beam.repackaged.strobe.runners.core.InMemoryTimerInternals;
import org.apache.beam.repackaged.strobe.runners.core.SimpleDoFnRunner;
import org.apache.beam.repackaged.strobe.runners.core.StateInternals;
import org.apache.beam.repackaged.strobe.runners.core.StateNamespace;
import org.apache.beam.repackaged.strobe.runners.core.TimerInternals;
import org.apache.beam.repackaged.strobe.runners.core.metrics.MetricsContainerImpl;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.coders.VoidCoder;
import org.apache.beam.sdk.metrics.MetricsContainer;
import org.apache.beam.sdk.metrics.MetricsEnvironment;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.state.TimeDomain;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.values.CausedByDrain;
import org.joda.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A DoFn's whole life around one call, outside any job: setup, one bundle and teardown. Nothing is
 * committed, so no finalization callback runs.
 */
public final class LoneBundle<InputT> {
  /**
   * All that the call sees besides its input.
   *
   * @param store the state rows, which the call changes
   * @param key encoded, or null if the DoFn has no state or timers
   * @param outputs takes each output with its tag's id
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  public record Surroundings(
      PipelineOptions options,
      SideInputs sideInputs,
      ByteStore store,
      MemoryAccount memory,
      byte @Nullable [] key,
      long watermark,
      long processingTime,
      BiConsumer<DoFnSpec.Output, Element<?>> outputs) {}

  /** Later than that of any row which the store was given. */
  private static final long EPOCH = 2;

  private final DoFnSpec<InputT> spec;
  private final Surroundings around;
  private final Coder<Object> keyCoder;
  private final RowCache<CellRow> rows;
  private final RowAccess access;

  @SuppressWarnings("unchecked") // A DoFn with a key takes pairs.
  public LoneBundle(DoFnSpec<InputT> spec, Surroundings around) {
    this.spec = spec;
    this.around = around;
    this.keyCoder =
        (Coder<Object>)
            (around.key() == null
                ? VoidCoder.of()
                : ((KvCoder<?, ?>) spec.input().coder()).getKeyCoder());
    Overflow overflow = new Overflow(around.store(), new UniqueIds(EPOCH));
    this.rows =
        new RowCache<>(
            around.store(),
            overflow,
            around.memory(),
            new RowIds(keyCoder, spec.input().windowCoder()),
            id -> new CellRow(id, overflow));
    this.access = new RowAccess(rows);
  }

  public void processElement(Element<InputT> element) {
    run(
        instance -> {
          if (around.key() != null) {
            ProcessElementCall.make(runnerOf(instance, element.window()), element);
          } else {
            instance.invoker().invokeProcessElement(new ElementCall<>(instance, element));
          }
        });
  }

  public void fire(RowTimer timer, BoundedWindow window) {
    run(
        instance ->
            runnerOf(instance, window)
                .onTimer(
                    timer.name().id(),
                    timer.name().family(),
                    key(),
                    window,
                    Instant.ofEpochMilli(timer.time()),
                    Instant.ofEpochMilli(timer.outputTime()),
                    timer.name().domain(),
                    CausedByDrain.NORMAL));
  }

  public void expire(BoundedWindow window) {
    run(
        instance ->
            runnerOf(instance, window).onWindowExpiration(window, window.maxTimestamp(), key()));
  }

  private void run(Consumer<DoFnInstance<InputT, Object>> call) {
    byte[] key = requireNonNullElse(around.key(), new byte[0]);
    access.select(key, key.length, new KeyHasher(keyCoder).hash(key, 0, key.length));
    // Without a container, Beam would warn of each metric that the DoFn reports.
    MetricsContainer before =
        MetricsEnvironment.setCurrentContainer(new MetricsContainerImpl(spec.transform()));
    try {
      DoFnInstance<InputT, Object> instance = new DoFnInstance<>(spec, around.options());
      try (Closer unused = instance::tearDown) {
        instance.connect(this::receiverOf, (expiry, callback) -> {});
        instance.use(around.sideInputs());
        instance.startBundle();
        call.accept(instance);
        instance.finishBundle();
        access.done();
        rows.save();
      }
    } finally {
      MetricsEnvironment.setCurrentContainer(before);
    }
  }

  private interface Closer extends AutoCloseable {
    @Override
    void close();
  }

  private Receiver<Element<?>> receiverOf(int port) {
    return element -> around.outputs().accept(spec.outputs().get(port), element);
  }

  private Object key() {
    return access.key(Codec.of(keyCoder));
  }

  private SimpleDoFnRunner<InputT, Object> runnerOf(
      DoFnInstance<InputT, Object> instance, BoundedWindow window) {
    StateInternals state =
        new RowStateInternals(
            access, this::key, new RowStateInternals.Owner(spec.transform(), around.options()));
    TimerInternals timers = new Timers(access.row(window));
    return BeamRunners.of(instance, spec.input(), state, timers);
  }

  /** Keeps a DoFn's timers in its row, while time stands still. */
  private final class Timers extends InMemoryTimerInternals {
    private final CellRow row;

    Timers(CellRow row) {
      this.row = row;
    }

    @Override
    public void setTimer(
        StateNamespace namespace,
        String id,
        String family,
        Instant target,
        Instant output,
        TimeDomain domain) {
      row.setTimer(new RowTimer.Name(domain, family, id), target.getMillis(), output.getMillis());
    }

    @Override
    public void deleteTimer(StateNamespace namespace, String id, String family, TimeDomain domain) {
      row.removeTimer(new RowTimer.Name(domain, family, id));
    }

    @Override
    public Instant currentProcessingTime() {
      return Instant.ofEpochMilli(around.processingTime());
    }

    @Override
    public Instant currentSynchronizedProcessingTime() {
      return currentProcessingTime();
    }

    @Override
    public Instant currentInputWatermarkTime() {
      return Instant.ofEpochMilli(around.watermark());
    }

    @Override
    public Instant currentOutputWatermarkTime() {
      return currentInputWatermarkTime();
    }
  }
}
