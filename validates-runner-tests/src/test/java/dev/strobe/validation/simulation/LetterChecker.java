package dev.strobe.validation.simulation;

import dev.strobe.validation.simulation.Poison.Call;
import dev.strobe.validation.simulation.Poison.Place;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * Accounts for each call of {@link PoisonFns} as passed, dead or discarded, and works out the lines
 * that follow. A letter counts as a line, so the verdict shows one that is lost or extra.
 */
final class LetterChecker {
  static final String FED_BACK = "letter is fed back at ";

  private final Environment environment;
  private final Poison poison;
  private final Set<String> delivered;
  private final List<String> lines = new ArrayList<>();

  private LetterChecker(Environment environment, Collection<String> delivered) {
    this.environment = environment;
    this.poison = environment.poison;
    this.delivered = new HashSet<>(delivered);
  }

  static String letter(Call call) {
    return "letter of " + call.place() + " " + call.number();
  }

  /** The delivered lines, which include the letters, settle only what may go either way. */
  static List<String> expected(
      Environment environment, List<Item> input, Collection<String> delivered) {
    return new LetterChecker(environment, delivered).linesFor(input);
  }

  private List<String> linesFor(List<Item> input) {
    Map<Integer, Long> entered = new TreeMap<>();
    Map<Integer, Long> fired = new TreeMap<>();
    List<Item> checked = new ArrayList<>();
    for (Item item : input) {
      if (passes(Place.CHECK, item)) {
        checked.add(item);
      }
      if (passes(Place.PARSE, item) && passes(Place.TALLY, item)) {
        entered.merge(item.key(), PoisonFns.weightOf(item.value()), Long::sum);
        if (passes(Place.TIMER, item)) {
          fired.merge(item.key(), PoisonFns.weightOf(item.value()), Long::sum);
          lines.add(PoisonFns.echo(item.value()));
        }
      }
    }
    entered.forEach(
        (key, sum) -> lines.add(PoisonFns.tally(key, sum, fired.getOrDefault(key, 0L))));
    Checker.resultOf(Segment.FIXED_SUM, checked).forEach(sum -> lines.add(sum.describe("window")));
    return lines;
  }

  /** Adds the one line that accounts for the call, and returns whether its effects count. */
  private boolean passes(Place place, Item item) {
    Call call = new Call(place, item.value());
    String passed = PoisonFns.passed(place, item.value());
    if (poison.discarded.contains(call)) {
      return false;
    }
    if (!poison.isPoison(call) || (poison.isMended(call) && delivered.contains(passed))) {
      if (poison.wereDead.contains(call)) {
        environment.faults.add(FED_BACK + place);
      }
      lines.add(passed);
      return true;
    }
    if (!poison.mayBeDiscarded.contains(call) || delivered.contains(letter(call))) {
      lines.add(letter(call));
    }
    return false;
  }
}
