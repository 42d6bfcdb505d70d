package dev.strobe.flink;

import dev.strobe.execution.plan.Step;
import dev.strobe.flink.format.KeyedEntry;
import dev.strobe.flink.format.ListItem;
import dev.strobe.flink.format.OperatorId;
import dev.strobe.flink.format.SavedKeyGroup;
import dev.strobe.flink.format.SavedOperator;
import dev.strobe.flink.format.Savepoint;
import dev.strobe.flink.format.SerializerInfo;
import dev.strobe.flink.format.StateInfo;
import dev.strobe.runner.upgrade.NewJob;
import dev.strobe.translation.Planner;
import dev.strobe.translation.primitives.PlanSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.beam.model.pipeline.v1.RunnerApi;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.io.GenerateSequence;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.apache.beam.sdk.state.StateSpec;
import org.apache.beam.sdk.state.StateSpecs;
import org.apache.beam.sdk.state.ValueState;
import org.apache.beam.sdk.testing.CrashingRunner;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.WithKeys;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.junit.jupiter.api.Test;

  /** An operator with one key group, in which each key has a value of each state. One without states has finished. */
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
