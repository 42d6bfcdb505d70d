package dev.strobe.flinktests.generated;

import java.util.function.Consumer;

/** What a generated pipeline is made of. The fixtures depend on this order. */
enum Operation {
  STATE(StatefulSteps::everyKind),
  STATE_IN_WINDOWS(StatefulSteps::everyKindInWindows),
  ORDERED_LIST(StatefulSteps::orderedList),
  PROCESSING_TIME(StatefulSteps::processingTime),
  BATCHES(StatefulSteps::batches),
  GROUP(Groupings::group),
  SESSIONS(Groupings::sessions),
  SUM(Groupings::sum),
  COMBINE(Groupings::combine),
  COMBINE_GLOBALLY(Groupings::combineGlobally),
  COGROUP(Groupings::coGroup),
  DISTINCT(Groupings::distinct),
  TRIGGERED(Triggered::inIntervals),
  TRIGGERED_GLOBAL(Triggered::inGlobalWindow),
  TRIGGERED_SESSIONS(Triggered::inSessions),
  LATE(Triggered::withLateData),
  RESHUFFLE(ElementSteps::reshuffle),
  FINISH_BUNDLE(ElementSteps::finishBundle),
  STABLE_INPUT(ElementSteps::stableInput),
  SPLITTABLE(ElementSteps::splittable),
  WINDOWED_SIDE_INPUT(SideInputs::windowed),
  BOUNDED_SIDE_INPUT(SideInputs::bounded),
  FILES(FileWrites::windowed);

  @SuppressWarnings("ImmutableEnumChecker") // Static methods.
  private final Consumer<Graph> addition;

  Operation(Consumer<Graph> addition) {
    this.addition = addition;
  }

  void addTo(Graph graph) {
    addition.accept(graph);
  }
}
