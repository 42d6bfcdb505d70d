package dev.strobe.flink.format;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;

/** An operator whose state files' headers have been read. */
final class StoredOperator implements SavedOperator {
  private final Metadata.Operator listed;
  private final Map<String, StateInfo> keyedStates = new TreeMap<>();
  private final Map<String, StateInfo> operatorStates = new TreeMap<>();
  private final List<SavedKeyGroup> keyGroups = new ArrayList<>();
  private final List<OperatorStateFile> operatorFiles = new ArrayList<>();

  StoredOperator(Metadata.Operator listed) {
    this.listed = listed;
    for (KeyedStateFile.Handle handle : listed.keyedState()) {
      keyGroups.addAll(new KeyedStateFile(handle, keyedStates).keyGroups());
    }
    for (OperatorStateFile.Handle handle : listed.operatorState()) {
      operatorFiles.add(new OperatorStateFile(handle, operatorStates));
    }
  }

  @Override
  public OperatorId id() {
    return listed.id();
  }

  @Override
  public Optional<String> uid() {
    return Optional.of(listed.uid()).filter(uid -> !uid.isEmpty());
  }

  @Override
  public boolean hasFinished() {
    return listed.hasFinished();
  }

  @Override
  public List<StateInfo> keyedStates() {
    return List.copyOf(keyedStates.values());
  }

  @Override
  public List<SavedKeyGroup> keyGroups() {
    return List.copyOf(keyGroups);
  }

  @Override
  public List<StateInfo> operatorStates() {
    return List.copyOf(operatorStates.values());
  }

  @Override
  public void readItems(String state, Consumer<ListItem> action) {
    operatorFiles.forEach(file -> file.readItems(state, action));
  }

  @Override
  public Optional<byte[]> coordinatorState() {
    Section data = listed.coordinatorState();
    if (data == null) {
      return Optional.empty();
    }
    try (Input in = data.open()) {
      return Optional.of(in.readBytes(data.length()));
    }
  }
}
