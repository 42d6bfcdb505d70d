package dev.strobe.examples.cli;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.concurrent.CountDownLatch;

/** While open, turns Ctrl-C or SIGTERM into a request: the JVM waits until this is closed. */
public final class CtrlC implements AutoCloseable {
  private static final int PATIENCE_SECONDS = 30;

  private final CountDownLatch closed = new CountDownLatch(1);
  private volatile boolean pressed;

  private CtrlC() {}

  public static CtrlC intercept() {
    CtrlC ctrlC = new CtrlC();
    Runtime.getRuntime().addShutdownHook(new Thread(ctrlC::holdTheExit, "ctrl-c"));
    return ctrlC;
  }

  public boolean pressed() {
    return pressed;
  }

  private void holdTheExit() {
    pressed = true;
    try {
      if (!closed.await(PATIENCE_SECONDS, SECONDS)) {
        System.err.println("strobe: gave up waiting for the job to stop.");
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  @Override
  public void close() {
    closed.countDown();
  }
}
