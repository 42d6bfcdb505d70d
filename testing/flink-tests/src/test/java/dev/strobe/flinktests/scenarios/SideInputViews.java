package dev.strobe.flinktests.scenarios;

import dev.strobe.flinktests.Results;
import dev.strobe.flinktests.Scenario;
import dev.strobe.flinktests.ScenarioOptions;
import dev.strobe.flinktests.Script;
import java.util.List;
import java.util.Map;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.state.StateSpec;
import org.apache.beam.sdk.state.StateSpecs;
import org.apache.beam.sdk.state.ValueState;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.Filter;
import org.apache.beam.sdk.transforms.Max;
import org.apache.beam.sdk.transforms.Min;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.Sum;
import org.apache.beam.sdk.transforms.Values;
import org.apache.beam.sdk.transforms.View;
import org.apache.beam.sdk.transforms.windowing.AfterPane;
import org.apache.beam.sdk.transforms.windowing.FixedWindows;
import org.apache.beam.sdk.transforms.windowing.Repeatedly;
import org.apache.beam.sdk.transforms.windowing.Window;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionView;
import org.joda.time.Duration;

/**
 * Views of every kind: of bounded input that has ended, of open windows, and refreshed ones. The
 * argument "windowed" leaves only those of windows, and "added" adds a bounded one.
 */
public final class SideInputViews implements Scenario {
  @Override
  public void build(Pipeline pipeline, ScenarioOptions options) {
    PCollection<KV<String, Long>> input =
        Script.random(options.getSeed(), 2, 3, 60).read(pipeline, "Read");
    readWindowed(input);
    if (!options.getArgument().equals("windowed")) {
      readBounded(input, options.getArgument().equals("added"));
      readRefreshed(pipeline);
    }
  }

  private static void readBounded(PCollection<KV<String, Long>> input, boolean addsView) {
    Pipeline pipeline = input.getPipeline();
    PCollection<KV<String, Long>> rates =
        pipeline.apply("Rates", Create.of(KV.of("a", 1L), KV.of("b", 2L)));
    PCollection<Long> values = rates.apply("Values", Values.create());
    if (addsView) {
      List<PCollectionView<?>> added = List.of(values.apply("Added", View.asIterable()));
      input.apply("Reads added", ParDo.of(new ShowFn(added)).withSideInputs(added));
    }
    List<PCollectionView<?>> views =
        List.of(
            values.apply("Least", Min.longsGlobally().asSingletonView()),
            values.apply("Most", Max.longsGlobally()).apply("Singleton", View.asSingleton()),
            values.apply("List", View.asList()),
            rates.apply("Iterable", View.asIterable()),
            rates.apply("Map", View.asMap()),
            rates.apply("Multimap", View.asMultimap()),
            values.apply("None", Filter.lessThan(0L)).apply("Empty", View.asIterable()));
    Results.record(
        "bounded", input.apply("Bounded", ParDo.of(new ShowFn(views)).withSideInputs(views)));
  }

  private static void readWindowed(PCollection<KV<String, Long>> input) {
    PCollection<KV<String, Long>> windowed =
        input.apply("Window", Window.into(FixedWindows.of(Duration.millis(250))));
    PCollection<Long> values = windowed.apply("Windowed values", Values.create());
    List<PCollectionView<?>> views =
        List.of(
            values.apply("Total", Sum.longsGlobally().asSingletonView()),
            values.apply("Windowed list", View.asList()),
            windowed.apply("Windowed multimap", View.asMultimap()));
    Results.record(
        "windowed", windowed.apply("Windowed", ParDo.of(new ShowFn(views)).withSideInputs(views)));
    Results.record(
        "ordered",
        windowed.apply("Ordered", ParDo.of(new PreviousFn()).withSideInputs(views.get(0))));
  }

  private static void readRefreshed(Pipeline pipeline) {
    PCollection<KV<String, Long>> all =
        new Script(1)
            .add("update", 1, 10)
            .settle()
            .add("update", 2, 20)
            .settle()
            .stop()
            .settle()
            .add("before", 0, 30)
            .settle()
            .add("update", 3, 40)
            .settle()
            .settle()
            .add("after", 0, 50)
            .settle()
            .settle()
            .read(pipeline, "Updates");
    PCollection<Long> updates =
        all.apply("Updates only", Filter.by(pair -> pair.getKey().equals("update")))
            .apply("Update values", Values.create());
    Window<Long> each =
        Window.<Long>configure()
            .triggering(Repeatedly.forever(AfterPane.elementCountAtLeast(1)))
            .withOnTimeBehavior(Window.OnTimeBehavior.FIRE_IF_NON_EMPTY);
    List<PCollectionView<?>> views =
        List.of(
            updates.apply("Each", each.discardingFiredPanes()).apply("Latest", View.asSingleton()),
            updates.apply("All", each.accumulatingFiredPanes()).apply("So far", View.asIterable()));
    Results.record(
        "refreshed",
        all.apply("Questions", Filter.by(pair -> !pair.getKey().equals("update")))
            .apply("Refreshed", ParDo.of(new ShowFn(views)).withSideInputs(views)));
  }

  static final class ShowFn extends DoFn<KV<String, Long>, String> {
    private static final long serialVersionUID = 1;
    private final List<PCollectionView<?>> views;

    ShowFn(List<PCollectionView<?>> views) {
      this.views = views;
    }

    @ProcessElement
    public void process(ProcessContext context) {
      StringBuilder text = new StringBuilder(Results.text(context.element()));
      for (PCollectionView<?> view : views) {
        Object contents = context.sideInput(view);
        if (contents instanceof Map<?, ?> map) {
          contents = map.keySet().stream().map(key -> KV.of(key, map.get(key))).toList();
        }
        text.append(' ').append(Results.text(contents));
      }
      context.output(text.toString());
    }
  }

  /** Shows in which order a key's elements leave their wait. */
  private static final class PreviousFn extends DoFn<KV<String, Long>, String> {
    private static final long serialVersionUID = 1;

    @StateId("last")
    private final StateSpec<ValueState<Long>> lastSpec = StateSpecs.value();

    @ProcessElement
    public void process(ProcessContext context, @StateId("last") ValueState<Long> last) {
      context.output(context.element().getValue() + " after " + last.read());
      last.write(context.element().getValue());
    }
  }
}
