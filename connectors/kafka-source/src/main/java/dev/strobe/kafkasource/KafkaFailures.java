package dev.strobe.kafkasource;

import dev.strobe.connector.Reflection;
import dev.strobe.connector.source.RecordParser.Blame;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.SerializationException;

/**
 * Judges what a deserializer has thrown. Those that use a schema registry throw the same {@link
 * SerializationException} for a malformed record and for a registry that is down, so only its
 * causes tell.
 */
final class KafkaFailures {
  private static final int LONGEST_CHAIN = 32;
  private static final int NOT_FOUND = 404;

  private KafkaFailures() {}

  static Blame blame(Throwable failure) {
    List<Throwable> chain =
        Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
            .limit(LONGEST_CHAIN)
            .toList();
    for (Throwable each : chain) {
      if (each instanceof RetriableException
          || each instanceof AuthenticationException
          || each instanceof AuthorizationException) {
        return Blame.OUTAGE;
      }
      if (each.getClass().getSimpleName().equals("RestClientException")) {
        return isUnknownSchema(each) ? Blame.UNKNOWN : Blame.OUTAGE;
      }
    }
    return chain.get(chain.size() - 1) instanceof SerializationException
        ? Blame.RECORD
        : Blame.UNKNOWN;
  }

  /** Whether the registry has answered that it has no schema of the record's id. */
  private static boolean isUnknownSchema(Throwable answer) {
    try {
      return Objects.equals(Reflection.get(answer, "getStatus"), NOT_FOUND);
    } catch (Exception e) {
      return false;
    }
  }
}
