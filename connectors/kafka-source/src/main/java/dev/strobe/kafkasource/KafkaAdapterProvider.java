package dev.strobe.kafkasource;

import dev.strobe.connector.source.SourceAdapter;
import dev.strobe.connector.source.SourceAdapterProvider;
import dev.strobe.connector.source.SourceMover;
import java.io.IOException;
import java.util.Optional;
import org.apache.beam.sdk.io.UnboundedSource;

/** Recognizes the source of KafkaIO's default reader. */
public final class KafkaAdapterProvider implements SourceAdapterProvider {
  @Override
  public Optional<SourceAdapter<?>> adapterFor(UnboundedSource<?, ?> source) {
    return KafkaIoInternals.PrivateClass.SOURCE.isClassOf(source)
        ? Optional.of(new KafkaAdapter(source))
        : Optional.empty();
  }

  @Override
  public Optional<String> nameOfSourceWithEnds() {
    return Optional.of("KafkaIO's default reader");
  }

  @Override
  public Optional<SourceMover<?>> moverFor(UnboundedSource<?, ?> source) {
    return adapterFor(source).map(unused -> new KafkaSplitMover(source));
  }

  @Override
  public void warmUp(UnboundedSource<?, ?> source) throws IOException, InterruptedException {
    if (adapterFor(source).isPresent()) {
      KafkaWarmUp.run(source);
    }
  }
}
