package dev.strobe.operators.poison;

import dev.strobe.connector.NonRetryableException;
import dev.strobe.execution.operator.StepException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ProtocolException;
import java.net.UnknownHostException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.UnresolvedAddressException;
import java.sql.SQLException;
import java.sql.SQLRecoverableException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.RejectedExecutionException;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.beam.sdk.util.UserCodeException;

/** Tells from an exception and its causes whether the record can be to blame. */
public final class Failures {
  /** What an exception says about the call's record, from least to most. */
  public enum Kind {
    /** The process or the engine has failed, or the job is to end. */
    FATAL,
    /** Something outside the job does not answer. */
    OUTAGE,
    /** It could be either. */
    UNKNOWN,
    /** The code has met a null, which is mostly a field of the record. */
    MISSING_VALUE,
    /** Something has rejected a value. */
    BAD_DATA
  }

  private static final int MOST_CAUSES = 64;

  /** Clients have their own exceptions, but agree on the words in their names. */
  private static final Pattern OUTAGE_NAME =
      Pattern.compile(
          "Time[dD]?[oO]ut|Socket|[cC]onnect(?!or)|Network|Transport|Channel|SSL|Unavailable|Unreachable"
              + "|NoHost|NoNode|NoHttpResponse|Throttl|RateLimit|TooManyRequests|Overload|ThroughputExceeded"
              + "|DeadlineExceeded|ResourceExhausted|ServerError|(?<!Non|Not)(Transient|Retriable|Retryable)");

  /** gRPC has one exception, whose message starts with its status. */
  private static final Pattern OUTAGE_STATUS =
      Pattern.compile("UNAVAILABLE|DEADLINE_EXCEEDED|RESOURCE_EXHAUSTED|ABORTED|INTERNAL");

  private static final Pattern BAD_DATA_NAME =
      Pattern.compile(
          "^(IllegalArgument|DateTime|Coder|CharacterCoding"
              + "|URISyntax|Json|JSON|JsonProcessing|InvalidProtocolBuffer|AvroRuntime|SQLData)Exception"
              + "|Pars(e|ing)|Malformed|ConstraintViolation");

  private static final Pattern MISSING_VALUE_NAME =
      Pattern.compile("^NullPointerException|^MissingValue$");

  /** A class that talks to another system, in a stack frame or in the JVM's text about a null. */
  private static final Pattern CLIENT_CLASS =
      Pattern.compile(
          "(Client|Connection|Pool|DataSource|Driver|Statement|ResultSet|Socket|Channel|Stub|Producer|Balancer)(Impl)?\\b");

  /** Lost connections, rollbacks, lack of resources, shutdowns, system errors and timeouts. */
  private static final Pattern OUTAGE_SQL_STATE = Pattern.compile("08|40|53|55P03|57|58|HYT|25006");

  private static final Set<String> BAD_DATA_SQL_CLASSES = Set.of("22", "23");

  // Matching the names costs more than most calls, and a poison record fails several times.
  private static final ClassValue<Boolean> HAS_OUTAGE_NAME = isNamed(OUTAGE_NAME);
  private static final ClassValue<Boolean> HAS_BAD_DATA_NAME = isNamed(BAD_DATA_NAME);
  private static final ClassValue<Boolean> HAS_MISSING_VALUE_NAME = isNamed(MISSING_VALUE_NAME);
  private static final Set<String> STATUS_NAMES =
      Set.of("StatusException", "StatusRuntimeException");

  private Failures() {}

  public static Kind kindOf(Throwable failure) {
    List<Throwable> causes = causesOf(failure);
    if (causes.stream().anyMatch(Failures::isFatal)) {
      return Kind.FATAL;
    }
    // A plain IOException names no cause, unless it only wraps the one that does.
    Throwable root = causes.get(causes.size() - 1);
    if (causes.stream().anyMatch(each -> isOutage(each) || suppressesOutage(each))
        || root.getClass() == IOException.class) {
      return Kind.OUTAGE;
    }
    if (causes.stream().anyMatch(Failures::isBadData)) {
      return Kind.BAD_DATA;
    }
    return HAS_MISSING_VALUE_NAME.get(root.getClass()) && !involvesClient(root)
        ? Kind.MISSING_VALUE
        : Kind.UNKNOWN;
  }

  /** Makes a task's failure say that too few calls passed to set its record aside. */
  public static RuntimeException undecided(RuntimeException failed, boolean followsProgress) {
    StepException.in(failed)
        .ifPresent(step -> step.mark(new StepException.Undecided(followsProgress)));
    return failed;
  }

  /** Returns the same text for failures that have the same root class and come from one line. */
  static String signatureOf(Throwable failure) {
    List<Throwable> causes = causesOf(failure);
    Throwable root = causes.get(causes.size() - 1);
    return root.getClass().getName() + Stream.of(root.getStackTrace()).limit(1).toList();
  }

  private static List<Throwable> causesOf(Throwable failure) {
    List<Throwable> causes = new ArrayList<>(List.of(failure));
    for (int i = 0; i < causes.size() && i < MOST_CAUSES; i++) {
      Throwable each = causes.get(i);
      Throwable next = each.getCause();
      if (next == null && each instanceof SQLException batch) {
        next = batch.getNextException();
      }
      if (next != null) {
        causes.add(next);
      }
    }
    return causes;
  }

  private static boolean isFatal(Throwable cause) {
    return cause instanceof Error
        || cause instanceof InterruptedException
        || cause instanceof CancellationException
        || cause instanceof NonRetryableException
        || cause instanceof StepException
        || isFromStorage(cause);
  }

  /** State is read inside a call, so the store's own failures come out of the DoFn. */
  private static boolean isFromStorage(Throwable cause) {
    return !(cause instanceof UserCodeException)
        && Stream.of(cause.getStackTrace())
            .limit(cause instanceof UncheckedIOException ? 2 : 1)
            .map(StackTraceElement::getClassName)
            .anyMatch(name -> name.startsWith("dev.strobe.state.") || name.contains("rocksdb."));
  }

  private static boolean isOutage(Throwable cause) {
    if (cause instanceof SQLException sql && sql.getSQLState() != null) {
      if (OUTAGE_SQL_STATE.matcher(sql.getSQLState()).lookingAt()) {
        return true;
      }
    }
    if (STATUS_NAMES.contains(cause.getClass().getSimpleName())) {
      return OUTAGE_STATUS.matcher(String.valueOf(cause.getMessage())).lookingAt();
    }
    return cause instanceof UnknownHostException
        || cause instanceof UnresolvedAddressException
        || cause instanceof ProtocolException
        || cause instanceof ClosedChannelException
        || cause instanceof SQLRecoverableException
        || cause instanceof RejectedExecutionException
        || isOfFileSystem(cause)
        || HAS_OUTAGE_NAME.get(cause.getClass());
  }

  /** Closing a broken connection fails too, and clients attach their earlier tries this way. */
  private static boolean suppressesOutage(Throwable cause) {
    return Stream.of(cause.getSuppressed())
        .flatMap(suppressed -> causesOf(suppressed).stream())
        .anyMatch(Failures::isOutage);
  }

  /** A missing file is left out, since a record may name one. */
  private static boolean isOfFileSystem(Throwable cause) {
    return cause instanceof IOException
        && cause.getClass().getPackageName().equals("java.nio.file")
        && !cause.getClass().getSimpleName().equals("NoSuchFileException");
  }

  private static boolean isBadData(Throwable cause) {
    if (cause instanceof SQLException sql && sql.getSQLState() != null) {
      return BAD_DATA_SQL_CLASSES.stream().anyMatch(sql.getSQLState()::startsWith);
    }
    boolean isBug =
        cause instanceof ArithmeticException
            || cause instanceof ClassCastException
            || cause instanceof IndexOutOfBoundsException;
    return isBug ? !involvesClient(cause) : HAS_BAD_DATA_NAME.get(cause.getClass());
  }

  /** A client that has lost its servers may divide by zero, or be null itself. */
  private static boolean involvesClient(Throwable bug) {
    Stream<String> usersClasses =
        Stream.of(bug.getStackTrace())
            .map(StackTraceElement::getClassName)
            .takeWhile(
                name ->
                    !name.endsWith("DoFnInvoker")
                        && !name.startsWith("org.apache.beam.sdk.transforms."));
    return Stream.concat(Stream.ofNullable(bug.getMessage()), usersClasses)
        .anyMatch(CLIENT_CLASS.asPredicate());
  }

  private static ClassValue<Boolean> isNamed(Pattern name) {
    return new ClassValue<>() {
      @Override
      protected Boolean computeValue(Class<?> type) {
        Class<?> parent = type.getSuperclass();
        return name.matcher(type.getSimpleName()).find() || (parent != null && get(parent));
      }
    };
  }
}
