package dev.strobe.translation.primitives;

import dev.strobe.execution.operator.OperatorFactory;
import dev.strobe.operators.element.ExchangeWriter;
import dev.strobe.operators.layout.Layout;
import dev.strobe.translation.graph.Node;
import dev.strobe.translation.primitives.Translation.Flow;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.beam.sdk.transforms.ViewFn;
import org.apache.beam.sdk.transforms.windowing.WindowMappingFn;
import org.jspecify.annotations.Nullable;

/**
 * Fused steps that another SDK runs, as {@code strobe-portable} hands them to the planner. In the
 * pipeline, a primitive with {@link #URN} and the same name represents them. Collections are given
 * by their ids.
 *
 * @param outputs in the order of their ports
 * @param settings those of each of its DoFns, which may have secrets
 * @param readsEndlessly whether it starts with a splittable DoFn whose restrictions may never end
 */
public record ForeignStage(
    String input,
    List<SideInput> sideInputs,
    List<String> outputs,
    Routing routing,
    boolean requiresStableInput,
    OperatorFactory factory,
    @Nullable Layout layout,
    List<Object> settings,
    boolean readsEndlessly) {

  public static final String URN = "strobe:transform:foreign_stage:v1";

  /** Which task must get an element. */
  public enum Routing {
    ANY,
    BY_KEY,
    EACH_IN_TURN
  }

  /** A view that the first of the steps reads. */
  public record SideInput(
      String tag,
      String collection,
      ViewFn<?, ?> viewFn,
      WindowMappingFn<?> windowMapping,
      boolean singleton) {}

  static void translate(Primitive primitive, Translation translation) throws IOException {
    String name = primitive.name();
    ForeignStage stage = translation.foreignStage(name);
    List<Views.Use> views = new ArrayList<>();
    for (SideInput side : stage.sideInputs) {
      long lateness = ViewRetention.millisOf(translation, primitive, stage.input, side.collection);
      views.add(
          translation.views.use(
              side.tag,
              side.collection,
              side.viewFn,
              side.windowMapping,
              side.singleton,
              lateness));
    }
    Flow<Object> input = translation.flow(stage.input);
    if (stage.requiresStableInput) {
      input = translation.stabilizeInputOf(primitive, input);
    }
    boolean keyed = stage.routing == Routing.BY_KEY;
    if (stage.routing != Routing.ANY) {
      input =
          translation.shuffle(
              primitive.path().withRole("receive"),
              input,
              keyed ? ExchangeWriter.Routing.BY_KEY : ExchangeWriter.Routing.ROUND_ROBIN);
    }
    Node node =
        translation.views.addReader(
            primitive.path(),
            new Views.ReaderSpec(name, stage.factory, stage.layout, views, keyed),
            input);
    node.describeWorker(stage.settings, stage.readsEndlessly);
    for (int port = 0; port < stage.outputs.size(); port++) {
      translation.produce(stage.outputs.get(port), node.output(port));
    }
  }
}
