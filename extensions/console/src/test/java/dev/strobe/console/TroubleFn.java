package dev.strobe.console;

import java.util.concurrent.CountDownLatch;
import org.apache.beam.sdk.transforms.DoFn;

/** A DoFn that a test can make throw, block or dawdle. */
final class TroubleFn extends DoFn<Long, Long> {
  static volatile boolean throwing;
  static volatile long millisEach;
  static volatile CountDownLatch setUp = new CountDownLatch(0);
  static volatile CountDownLatch call = new CountDownLatch(0);

  static void recover() {
    throwing = false;
    millisEach = 0;
    setUp.countDown();
    call.countDown();
  }

  @Setup
  public void setUp() throws InterruptedException {
    setUp.await();
  }

  @ProcessElement
  public void process(@Element Long number, OutputReceiver<Long> out) throws InterruptedException {
    call.await();
    if (throwing) {
      throw new IllegalStateException("<i>Private</i> trouble");
    }
    if (millisEach > 0) {
      Thread.sleep(millisEach);
    }
    out.output(number);
  }
}
