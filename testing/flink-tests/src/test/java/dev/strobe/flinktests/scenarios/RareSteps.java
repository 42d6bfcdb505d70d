package dev.strobe.flinktests.scenarios;

import dev.strobe.flinktests.Results;
import dev.strobe.flinktests.Scenario;
import dev.strobe.flinktests.ScenarioOptions;
import dev.strobe.flinktests.Script;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.coders.AtomicCoder;
import org.apache.beam.sdk.coders.CustomCoder;
import org.apache.beam.sdk.coders.StringUtf8Coder;
import org.apache.beam.sdk.coders.VarLongCoder;
import org.apache.beam.sdk.io.range.OffsetRange;
import org.apache.beam.sdk.state.CombiningState;
import org.apache.beam.sdk.state.StateSpec;
import org.apache.beam.sdk.state.StateSpecs;
import org.apache.beam.sdk.transforms.Combine;
import org.apache.beam.sdk.transforms.CombineWithContext;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.Sum;
import org.apache.beam.sdk.transforms.View;
import org.apache.beam.sdk.transforms.splittabledofn.RestrictionTracker;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionView;
import org.joda.time.Duration;

/**
 * A combining state whose function takes a context, and a splittable DoFn with a side input and a
 * password in its element. The password changes in the move, and the argument names another change.
 */
public final class RareSteps implements Scenario {
  private static final int PAUSE = 2;

  @Override
  public void build(Pipeline pipeline, ScenarioOptions options) {
    String change = options.getArgument();
    PCollection<KV<String, Long>> input =
        new Script(1)
            .add("a", 1, 100)
            .add("a", 2, 200)
            .stop()
            .add("a", change.equals("script") ? 40 : 4, 300)
            .read(pipeline, "Read");
    Results.record(
        "totals",
        input.apply(
            "Total",
            ParDo.of(new TotalFn(new VersionedCoder(change.equals("coder") ? 2 : 1), options))));
    boolean paused = options.getStop() != ScenarioOptions.Stop.NEVER;
    PCollectionView<Long> step =
        pipeline.apply("Step", Create.of(100L)).apply("View", View.asSingleton());
    Login login = new Login(paused ? "old-Pw-5be02d48" : "newer-Pw-77f3a91c");
    Results.record(
        "pages",
        pipeline
            .apply("Login", Create.of(login).withCoder(new LoginCoder()))
            .apply("Pages", ParDo.of(new PagesFn(step, paused)).withSideInputs(step)));
  }

  @Override
  public boolean readyToStop(List<String> output) {
    return output.stream().filter(line -> line.startsWith("pages|")).count() == PAUSE;
  }

  static final class TotalFn extends DoFn<KV<String, Long>, Long> {
    private static final long serialVersionUID = 1;

    @StateId("total")
    private final StateSpec<CombiningState<Long, Long, Long>> totalSpec;

    /** Flink's runner rejects a function with a context, so it gets the same one without. */
    TotalFn(VersionedCoder coder, ScenarioOptions options) {
      totalSpec =
          options.getRunner().getSimpleName().startsWith("Strobe")
              ? StateSpecs.combining(coder, new ContextSum())
              : StateSpecs.combining(coder, new PlainSum());
    }

    @ProcessElement
    public void process(
        ProcessContext context, @StateId("total") CombiningState<Long, Long, Long> total) {
      total.add(context.element().getValue());
      context.output(total.read());
    }
  }

  private static final class PlainSum extends Combine.CombineFn<Long, Long, Long> {
    private static final long serialVersionUID = 1;

    @Override
    public Long createAccumulator() {
      return 0L;
    }

    @Override
    public Long addInput(Long sum, Long value) {
      return sum + value;
    }

    @Override
    public Long mergeAccumulators(Iterable<Long> sums) {
      return Sum.ofLongs().apply(sums);
    }

    @Override
    public Long extractOutput(Long sum) {
      return sum;
    }
  }

  private static final class ContextSum
      extends CombineWithContext.CombineFnWithContext<Long, Long, Long> {
    private static final long serialVersionUID = 1;

    @Override
    public Long createAccumulator(CombineWithContext.Context context) {
      return 0L;
    }

    @Override
    public Long addInput(Long sum, Long value, CombineWithContext.Context context) {
      return sum + value;
    }

    @Override
    public Long mergeAccumulators(Iterable<Long> sums, CombineWithContext.Context context) {
      return Sum.ofLongs().apply(sums);
    }

    @Override
    public Long extractOutput(Long sum, CombineWithContext.Context context) {
      return sum;
    }
  }

  /** Has a setting that does not change its bytes. */
  private static final class VersionedCoder extends CustomCoder<Long> {
    private static final long serialVersionUID = 1;

    @SuppressWarnings("UnusedVariable") // The import compares it.
    final int version;

    VersionedCoder(int version) {
      this.version = version;
    }

    @Override
    public void encode(Long value, OutputStream out) throws IOException {
      VarLongCoder.of().encode(value, out);
    }

    @Override
    public Long decode(InputStream in) throws IOException {
      return VarLongCoder.of().decode(in);
    }
  }

  static final class Login {
    final String password;

    Login(String password) {
      this.password = password;
    }
  }

  private static final class LoginCoder extends AtomicCoder<Login> {
    private static final long serialVersionUID = 1;

    @Override
    public void encode(Login login, OutputStream out) throws IOException {
      StringUtf8Coder.of().encode(login.password, out);
    }

    @Override
    public Login decode(InputStream in) throws IOException {
      return new Login(StringUtf8Coder.of().decode(in));
    }
  }

  @DoFn.BoundedPerElement
  static final class PagesFn extends DoFn<Login, Long> {
    private static final long serialVersionUID = 1;
    private final PCollectionView<Long> step;
    private final boolean paused;

    PagesFn(PCollectionView<Long> step, boolean paused) {
      this.step = step;
      this.paused = paused;
    }

    @GetInitialRestriction
    public OffsetRange all() {
      return new OffsetRange(0, 2 * PAUSE);
    }

    @ProcessElement
    public ProcessContinuation process(
        ProcessContext context, RestrictionTracker<OffsetRange, Long> tracker) {
      if (!paused && !context.element().password.startsWith("new")) {
        throw new IllegalStateException("The password is the old one");
      }
      for (long page = tracker.currentRestriction().getFrom(); !paused || page < PAUSE; page++) {
        if (!tracker.tryClaim(page)) {
          return ProcessContinuation.stop();
        }
        context.output(page * context.sideInput(step));
      }
      return ProcessContinuation.resume().withResumeDelay(Duration.millis(100));
    }
  }
}
