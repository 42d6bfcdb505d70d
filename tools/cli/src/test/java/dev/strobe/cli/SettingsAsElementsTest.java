package dev.strobe.cli;

import static dev.strobe.cli.Commands.run;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strobe.execution.plan.Plan;
import dev.strobe.operators.element.Element;
import dev.strobe.operators.element.Metadata;
import dev.strobe.operators.inspect.ElementProbe;
import dev.strobe.runner.replay.CaseConverter;
import dev.strobe.runner.replay.DoFnStep;
import dev.strobe.runner.replay.JobCapture;
import dev.strobe.runner.replay.SavedFailure;
import dev.strobe.runner.upgrade.PlannedJob;
import dev.strobe.state.FailureFiles;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.io.GenerateSequence;
import org.apache.beam.sdk.io.range.OffsetRange;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.Impulse;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.View;
import org.apache.beam.sdk.transforms.splittabledofn.RestrictionTracker;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionView;
import org.joda.time.Duration;
import org.joda.time.Instant;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A failed call on a connector's settings saves no secret, and loses no source. */
class SettingsAsElementsTest {
  private static final String OLD = "hunter2-old";
  private static final String NEW = "hunter2-rotated";
  private static final String ADMIN = "swordfish-42";
  private static final Queue<String> LOGINS = new ConcurrentLinkedQueue<>();

  enum Shape {
    RECORDS,
    IMPULSE,
    CREATE,
    RESTRICTION,
    BEFORE_STREAM
  }

  record Login(long table, String password) implements Serializable {}

  @TempDir Path checkpoint;
  private PipelineResult job;

  @BeforeEach
  void forget() {
    LOGINS.clear();
  }

  @AfterEach
  void cancel() throws IOException {
    if (job != null) {
      job.cancel();
    }
  }

  @Test
  void aLetterHoldsNoSecretAndGetsThePresentOneBack() throws IOException {
    job = start(Shape.RECORDS, OLD, "--maxDeadLetters=1");
    await(() -> !run("dead-letters", "export", checkpoint).out().isBlank());
    job.cancel();
    String letter = run("dead-letters", "export", checkpoint).out();
    assertThat(letter).contains("~secret.", "Cannot log in").doesNotContain(OLD);

    assertThat(
            run("dead-letters", "feed-back", checkpoint, "--all", "--apply", "--take-over").out())
        .contains("Marked 1");
    job = start(Shape.RECORDS, NEW);
    await(() -> !run("dead-letters", "export", checkpoint).out().contains("to feed back"));
    assertThat(run("dead-letters", "export", checkpoint).out()).isEmpty();
    assertThat(LOGINS).containsExactly(NEW + " " + ADMIN);
  }

  @Test
  void aSavedFailureHoldsNoSecretAndIsReplayedWithThePresentOne() {
    assertThatThrownBy(() -> start(Shape.RECORDS, OLD, "--maxRestarts=1").waitUntilFinish())
        .hasMessageContaining("Cannot log in");
    var saved = SavedFailure.parse(FailureFiles.read(checkpoint.toString()).payload()).call();
    assertThat(List.of(saved.element().value(), saved.sideInputs().get(0).elements().get(0)))
        .allSatisfy(
            bytes ->
                assertThat(new String(bytes, ISO_8859_1))
                    .contains("Login")
                    .doesNotContain(OLD, ADMIN));
    assertThat(saved.thrown().toString()).doesNotContain(OLD);

    DoFnStep step = DoFnStep.find(planned(NEW), saved.step());
    assertThat(new CaseConverter(saved, step, Map.of(), note -> {}).convert().run().thrown())
        .isNull();
    assertThat(LOGINS).containsExactly(NEW + " " + ADMIN);
  }

  @Test
  void aSampleHoldsNoSecret() {
    Plan plan = planned(OLD).job().plan();
    ElementProbe probe =
        plan.stages().stream()
            .flatMap(stage -> stage.probes().entrySet().stream())
            .filter(each -> each.getKey().matches("Describe(/ParMultiDo\\(Describe\\))?"))
            .map(each -> (ElementProbe) each.getValue())
            .findFirst()
            .orElseThrow();
    Element<Login> element =
        new Element<>(new Login(1, OLD), Instant.EPOCH, Element.GLOBAL_WINDOW, Metadata.NONE);
    assertThat(new String(probe.copy(0, element, Runnable::run).value(), ISO_8859_1))
        .contains("Login")
        .doesNotContain(OLD);
  }

  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "RECORDS")
  void aCallThatStartsASourceIsNeverSetAside(Shape shape) {
    assertThatThrownBy(
            () -> start(shape, OLD, "--maxDeadLetters=5", "--maxRestarts=0").waitUntilFinish())
        .hasMessageContaining("Cannot start");
    if (shape == Shape.RESTRICTION) {
      assertThat(run("replay", checkpoint).err())
          .contains("A splittable DoFn's restriction cannot be replayed");
    }
  }

  private static PlannedJob planned(String password) {
    return JobCapture.of(() -> build(Shape.RECORDS, password, "--runner=StrobeRunner").run());
  }

  private PipelineResult start(Shape shape, String password, String... more) {
    Stream<String> usual =
        Stream.of(
            "--runner=StrobeRunner",
            "--blockOnRun=false",
            "--parallelism=1",
            "--epochMillis=50",
            "--checkpointLocation=" + checkpoint);
    return build(shape, password, Stream.concat(usual, Stream.of(more)).toArray(String[]::new))
        .run();
  }

  private static Pipeline build(Shape shape, String password, String... options) {
    Pipeline pipeline = Pipeline.create(PipelineOptionsFactory.fromArgs(options).create());
    switch (shape) {
      case IMPULSE -> pipeline.apply(Impulse.create()).apply(ParDo.of(new StartFn<>()));
      case CREATE -> pipeline.apply(Create.of("query")).apply(ParDo.of(new StartFn<>()));
      case RESTRICTION -> pipeline.apply(Create.of("query")).apply(ParDo.of(new ReadFn()));
      case BEFORE_STREAM ->
          pipeline
              .apply(Create.of("one", "two"))
              .apply(ParDo.of(new StartFn<>()))
              .apply(ParDo.of(new EndlessFn()));
      case RECORDS -> {
        PCollectionView<Login> admin =
            pipeline.apply("Admin", Create.of(new Login(0, ADMIN))).apply(View.asSingleton());
        PCollection<Long> tables =
            pipeline.apply(GenerateSequence.from(0).withRate(200, Duration.standardSeconds(1)));
        tables
            .apply("Describe", ParDo.of(new DescribeFn(password)))
            .apply("Connect", ParDo.of(new ConnectFn()).withSideInput("admin", admin));
      }
    }
    return pipeline;
  }

  private void await(BooleanSupplier condition) {
    while (!condition.getAsBoolean()) {
      assertThat(job.waitUntilFinish(Duration.millis(20))).isNull();
    }
  }

  static final class DescribeFn extends DoFn<Long, Login> {
    private final String password;

    DescribeFn(String password) {
      this.password = password;
    }

    @ProcessElement
    public void process(@DoFn.Element Long table, OutputReceiver<Login> out) {
      out.output(new Login(table, password));
    }
  }

  static final class ConnectFn extends DoFn<Login, Void> {
    @ProcessElement
    public void process(@DoFn.Element Login login, @SideInput("admin") Login admin) {
      if (login.table() == 3 && login.password().equals(OLD)) {
        throw new IllegalArgumentException("Cannot log in as " + login);
      } else if (login.table() == 3) {
        LOGINS.add(login.password() + " " + admin.password());
      }
    }
  }

  @SuppressWarnings("DoNotCallSuggester") // The runner calls it.
  static final class StartFn<T> extends DoFn<T, String> {
    @ProcessElement
    public void process() {
      throw new IllegalArgumentException("Cannot start");
    }
  }

  @DoFn.BoundedPerElement
  @SuppressWarnings("DoNotCallSuggester") // The runner calls it.
  static final class ReadFn extends DoFn<String, Long> {
    @GetInitialRestriction
    public OffsetRange all() {
      return new OffsetRange(0, 10);
    }

    @ProcessElement
    public ProcessContinuation process(RestrictionTracker<OffsetRange, Long> tracker) {
      throw new IllegalArgumentException("Cannot start");
    }
  }

  @DoFn.UnboundedPerElement
  static final class EndlessFn extends DoFn<String, Long> {
    @GetInitialRestriction
    public OffsetRange all() {
      return new OffsetRange(0, Long.MAX_VALUE);
    }

    @ProcessElement
    public ProcessContinuation process(RestrictionTracker<OffsetRange, Long> tracker) {
      return ProcessContinuation.resume();
    }
  }
}
