package dev.strobe.flinktests.generated;

import dev.strobe.flinktests.Scenario;
import dev.strobe.flinktests.ScenarioOptions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import org.apache.beam.sdk.Pipeline;

/**
 * A random graph of {@link Operation}s. The argument is their number, or their names with commas
 * between them. Consecutive seeds deal from one shuffled deck, so that a few seeds cover all.
 */
public final class GeneratedPipeline implements Scenario {
  @Override
  public void build(Pipeline pipeline, ScenarioOptions options) {
    Graph graph = new Graph(pipeline, options);
    for (Operation operation : operations(options.getSeed(), options.getArgument())) {
      graph.add(operation);
    }
  }

  static List<Operation> operations(long seed, String argument) {
    if (!Character.isDigit(argument.charAt(0))) {
      return Arrays.stream(argument.split(",", -1)).map(Operation::valueOf).toList();
    }
    int count = Integer.parseInt(argument);
    int kinds = Operation.values().length;
    List<Operation> dealt = new ArrayList<>();
    for (long card = seed * count; dealt.size() < count; card++) {
      List<Operation> deck = new ArrayList<>(List.of(Operation.values()));
      Collections.shuffle(deck, random(card / kinds));
      dealt.add(deck.get((int) (card % kinds)));
    }
    return dealt;
  }

  /** Random alone starts much the same for neighbouring seeds. */
  static Random random(long seed) {
    return new Random(new SplittableRandom(seed).nextLong());
  }

  @Override
  public boolean endsAtSavepoint() {
    return true;
  }

  @Override
  public List<String> comparable(List<String> output) {
    return Comparison.reduce(output);
  }
}
