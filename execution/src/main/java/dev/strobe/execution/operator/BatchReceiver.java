package dev.strobe.execution.operator;

/** Takes encoded records from an exchange. */
public interface BatchReceiver {
  /**
   * Takes whole records, back to back as their producer sent them.
   *
   * @param port the port that the plan gives the edge
   * @param bytes never changed afterwards within the range, so the receiver may keep it
   */
  void acceptBatch(int port, byte[] bytes, int from, int to) throws Exception;
}
