package dev.strobe.portable.worker;

/** The failure of a worker, or of user code in it. The message includes that code's traceback. */
public class WorkerException extends RuntimeException {

  WorkerException(String message) {
    super(message, null, true, false);
  }
}
