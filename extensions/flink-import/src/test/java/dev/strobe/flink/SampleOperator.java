package dev.strobe.flink;

import dev.strobe.flink.format.KeyedEntry;
import dev.strobe.flink.format.ListItem;
import dev.strobe.flink.format.OperatorId;
import dev.strobe.flink.format.SavedKeyGroup;
import dev.strobe.flink.format.SavedOperator;
import dev.strobe.flink.format.SerializerInfo;
import dev.strobe.flink.format.StateInfo;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * An operator with one key group, in which each key has a value of each state. One without states
 * has finished.
 */
public record SampleOperator(String name, boolean storesUid, List<String> states, int keys)
    implements SavedOperator, SavedKeyGroup {
  @Override
  public OperatorId id() {
    return OperatorId.ofUid(name);
  }

  @Override
  public Optional<String> uid() {
    return storesUid ? Optional.of(name) : Optional.empty();
  }

  @Override
  public boolean hasFinished() {
    return states.isEmpty();
  }

  @Override
  public List<StateInfo> keyedStates() {
    SerializerInfo values = new SerializerInfo("", new byte[0]);
    return states.stream()
        .map(state -> new StateInfo(state, StateInfo.Kind.VALUE, null, values))
        .toList();
  }

  @Override
  public List<SavedKeyGroup> keyGroups() {
    return List.of(this);
  }

  @Override
  public List<StateInfo> operatorStates() {
    return List.of();
  }

  @Override
  public void readItems(String state, Consumer<ListItem> action) {}

  @Override
  public Optional<byte[]> coordinatorState() {
    return Optional.empty();
  }

  @Override
  public long bytes() {
    return 100;
  }

  @Override
  public void read(Predicate<StateInfo> wanted, Consumer<KeyedEntry> action) {
    for (StateInfo state : keyedStates().stream().filter(wanted).toList()) {
      for (byte key = 0; key < keys; key++) {
        action.accept(new KeyedEntry(state, new byte[] {key}, "", new byte[0], new byte[2]));
      }
    }
  }
}
