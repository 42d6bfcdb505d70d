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

/** A savepoint that is not of a drained job. */
  public record SampleSavepoint(List<SavedOperator> operators) implements Savepoint {
    @Override
    public String digest() {
      return "";
    }

    @Override
    public boolean isOfDrainedJob() {
      return false;
    }

    @Override
    public void close() {}
  }

