package dev.strobe.state;

/** The checkpoint is no longer this process's. It must stop, and acknowledge nothing more. */
public final class OwnershipLostException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public OwnershipLostException(String message) {
    super(message);
  }
}
