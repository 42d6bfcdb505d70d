package dev.strobe.portable.worker;

import dev.strobe.execution.operator.ForeignException;
import java.util.regex.Pattern;

/**
 * The error with which a worker has answered for a bundle. The engine judges a failure by the name
 * of its class, so the subclasses say what the names in the error's traceback do.
 */
public class BundleException extends WorkerException implements ForeignException {
  /**
   * The line that ends each traceback of a chain starts with its exception's name. Beam puts a
   * RuntimeError in front of one that it cannot raise again.
   */
  private static final Pattern NAME =
      Pattern.compile("(?m)^(?:RuntimeError: (?=[\\w.]+Error:))?([A-Za-z_][\\w.<>]*)(?::|$)");

  /** A traceback's frames are indented, and the next line names what was raised. */
  private static final Pattern RAISED =
      Pattern.compile(
          "Traceback \\(most recent call last\\):\n(?: .*\n)*+(?:RuntimeError: (?=[\\w.]+Error:))?([\\w.<>]+)(?=:|\n|$)");

  private static final Pattern OUTAGE =
      Pattern.compile(
          "Time[dD]?[oO]ut|timeout|Connect|Socket|socket\\.|Network|Transport|SSL|Unavailable|Unreachable"
              + "|Throttl|RateLimit|TooManyRequests|DeadlineExceeded|ResourceExhausted|ServerError"
              + "|OperationalError|InterfaceError|RpcError|Rendezvous|URLError|MaxRetry|BrokenPipe"
              + "|OSError|IOError|PermissionError|MemoryError|ImportError|ModuleNotFound|AssertionError");

  private static final Pattern BAD_DATA =
      Pattern.compile(
          "ValueError|OverflowError|DecodeError|Pars(e|er|ing)Error"
              + "|ValidationError|DataError|IntegrityError|InvalidOperation");

  private static final Pattern BAD_LOOK_UP =
      Pattern.compile("KeyError|IndexError|ZeroDivisionError");
  private static final Pattern MISSING_VALUE = Pattern.compile("TypeError|AttributeError");

  /** A frame in a client's module, or a line that calls a client. */
  private static final Pattern CLIENT =
      Pattern.compile(
          "(client|connection|pool)\\w*\\.py\"|(client|conn|connection|pool|cursor|stub)\\.\\w+\\(");

  /** Python and gRPC raise a ValueError for the use of a closed file or channel. */
  private static final Pattern CLOSED = Pattern.compile("ValueError: .* on closed (file|channel)");

  private static final String WHILE_HANDLING = "\nDuring handling of the above exception";

  /** Something that the worker's code needs is not there, so no record is to blame. */
  public static final class Unavailable extends BundleException {
    private Unavailable(String error) {
      super(error);
    }
  }

  /** The worker's code has rejected a value. */
  public static final class Malformed extends BundleException {
    private Malformed(String error) {
      super(error);
    }
  }

  /** The worker's code has met a None, or another value of a type that it did not expect. */
  public static final class MissingValue extends BundleException {
    private MissingValue(String error) {
      super(error);
    }
  }

  private BundleException(String error) {
    super(error);
  }

  /** Returns the same error with a last line, since a client sees only the error's own message. */
  public BundleException withAdvice(String sentence) {
    return of(getMessage() + "\n" + sentence);
  }

  @Override
  public String typeName() {
    return RAISED
        .matcher(String.valueOf(getMessage()))
        .results()
        .map(match -> match.group(1))
        .reduce((earlier, later) -> later)
        .orElse("an error of its worker");
  }

  static BundleException of(String error) {
    if (names(error, OUTAGE)) {
      return new Unavailable(error);
    }
    // An exception that the code had caught, such as a cache's KeyError, blames nothing.
    String raised = error.substring(Math.max(0, error.lastIndexOf(WHILE_HANDLING)));
    boolean involvesClient = CLIENT.matcher(raised).find();
    if ((names(raised, BAD_DATA) && !CLOSED.matcher(raised).find())
        || (names(raised, BAD_LOOK_UP) && !involvesClient)) {
      return new Malformed(error);
    }
    return names(raised, MISSING_VALUE) && !involvesClient
        ? new MissingValue(error)
        : new BundleException(error);
  }

  private static boolean names(String traceback, Pattern exceptions) {
    return NAME.matcher(traceback)
        .results()
        .map(match -> match.group(1))
        .anyMatch(exceptions.asPredicate());
  }
}
