package dev.strobe.portable.worker;

import java.util.List;
import java.util.regex.Pattern;

/**
 * The error with which a worker has answered for a bundle. The engine judges a failure by the name
 * of its class, so the subclasses say what the names in the error's traceback do.
 */
public class BundleException extends WorkerException {
  /** The line that ends each traceback of a chain starts with its exception's name. */
  private static final Pattern NAME = Pattern.compile("(?m)^([A-Za-z_][\\w.<>]*)(?::|$)");

  private static final Pattern OUTAGE =
      Pattern.compile(
          "Time[dD]?[oO]ut|timeout|Connect|Socket|socket\\.|Network|Transport|SSL|Unavailable|Unreachable"
              + "|Throttl|RateLimit|TooManyRequests|DeadlineExceeded|ResourceExhausted|ServerError"
              + "|OperationalError|InterfaceError|RpcError|Rendezvous|URLError|MaxRetry|BrokenPipe"
              + "|OSError|IOError|PermissionError|MemoryError|ImportError|ModuleNotFound|AssertionError");

  private static final Pattern BAD_DATA =
      Pattern.compile(
          "ValueError|KeyError|IndexError|ZeroDivisionError|OverflowError|DecodeError|Pars(e|er|ing)Error"
              + "|ValidationError|DataError|IntegrityError|InvalidOperation");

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

  private BundleException(String error) {
    super(error);
  }

  /** Returns the same error with a last line, since a client sees only the error's own message. */
  public BundleException withAdvice(String sentence) {
    return of(getMessage() + "\n" + sentence);
  }

  static BundleException of(String error) {
    List<String> names = NAME.matcher(error).results().map(match -> match.group(1)).toList();
    if (names.stream().anyMatch(OUTAGE.asPredicate())) {
      return new Unavailable(error);
    }
    return names.stream().anyMatch(BAD_DATA.asPredicate())
        ? new Malformed(error)
        : new BundleException(error);
  }
}
