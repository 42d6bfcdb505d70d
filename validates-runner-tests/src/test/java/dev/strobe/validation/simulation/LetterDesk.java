package dev.strobe.validation.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strobe.execution.epoch.Coordinator;
import dev.strobe.execution.letters.DeadLetter;
import dev.strobe.execution.letters.LetterStore;
import dev.strobe.operators.element.Codec;
import dev.strobe.operators.poison.FailedCall;
import dev.strobe.state.Checkpoint;
import dev.strobe.state.CheckpointFactory;
import dev.strobe.state.StoreVersion;
import dev.strobe.state.Stores;
import dev.strobe.state.VersionedStore;
import dev.strobe.validation.simulation.Poison.Call;
import dev.strobe.validation.simulation.Poison.Place;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.beam.sdk.values.KV;

/** The person on call, who lists the committed dead letters, and mends, feeds back or discards. */
record LetterDesk(Environment environment, Path scratch) {
  static final String DISCARDED = "letter is discarded";
  static final String FAILS_AGAIN = "letter is fed back unmended";
  static final String KEPT = "letter is too late to be fed back";

  /** Reads the last commit from a copy of the disk, which it may claim without deposing anyone. */
  Map<DeadLetter, Call> list() {
    Map<DeadLetter, Call> letters = new LinkedHashMap<>();
    try (Checkpoint copy = CheckpointFactory.open(environment.disk.copy().storage(), Disk.QUIET);
        Stores stores = new Stores(copy, scratch, 1 << 30)) {
      List<StoreVersion> versions =
          copy.latest().map(last -> last.storesNamed(LetterStore.NAME)).orElse(List.of());
      try (VersionedStore store = stores.open(LetterStore.NAME, LetterStore.RANGE, versions)) {
        LetterStore stored = new LetterStore(store);
        stored.list().forEach(each -> letters.put(each, callOf(stored.contentsOf(each))));
      }
    }
    letters.forEach(this::look);
    return letters;
  }

  private static Call callOf(byte[] contents) {
    FailedCall call = FailedCall.parse(contents);
    assertThat(call.isExact()).isTrue();
    if (call.timer() != null) {
      return new Call(Place.TIMER, Long.parseLong(call.timer().name().id()));
    }
    Object element =
        Codec.of(call.element().encoding().toCoder()).fromBytes(call.element().value());
    Place place = Place.valueOf(call.step().split("/", -1)[1]);
    return new Call(place, (Long) ((KV<?, ?>) element).getValue());
  }

  private void look(DeadLetter letter, Call call) {
    assertThat(environment.poison.isPoison(call)).as("%s is dead, and poison", call).isTrue();
    environment.poison.wereDead.add(call);
    if (!letter.note().isEmpty()) {
      environment.happened(KEPT);
    }
  }

  /** Deals with some of the letters, if there has been a commit since the last visit. */
  void visit(Coordinator coordinator) {
    List<String> commits = environment.disk.list("commits");
    if (!commits.equals(environment.poison.commitsSeen)) {
      environment.poison.commitsSeen = commits;
      list().forEach((letter, call) -> deal(letter, call, coordinator));
    }
  }

  private void deal(DeadLetter letter, Call call, Coordinator coordinator) {
    Poison poison = environment.poison;
    Set<DeadLetter.Id> id = Set.of(letter.id());
    switch (environment.random.nextInt(6)) {
      case 0 -> {
        poison.mayBeDiscarded.add(call);
        var unused =
            coordinator
                .editLetters(id, /* feedBack= */ false)
                .thenAccept(
                    found -> {
                      if (found > 0) {
                        environment.happened(DISCARDED);
                        poison.discarded.add(call);
                      }
                    });
      }
      case 1 -> {
        if (!poison.isMended(call) && environment.injects(FAILS_AGAIN, 1)) {
          var unused = coordinator.editLetters(id, /* feedBack= */ true);
        }
      }
      case 2, 3, 4 -> {
        poison.mend(call);
        if (letter.note().isEmpty()) {
          var unused = coordinator.editLetters(id, /* feedBack= */ true);
        }
      }
      default -> {}
    }
  }
}
