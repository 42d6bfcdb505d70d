package dev.strobe.execution.operator;

/** What Strobe has to say about a user's exception, among whose suppressed ones it travels. */
public final class FailureNote extends Exception {
  public FailureNote(String text) {
    super(text, null, false, false);
  }
}
