package dev.strobe.operators.grouping;

import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.jspecify.annotations.Nullable;

/** Builds the state rows of one kind of grouping from Beam's state, for one key. */
interface GroupingRows {
  /**
   * Takes the state of a window.
   *
   * @param owner the open window whose buffer, count and holds the state has, if any
   * @param isOpen whether the state's own window may still fire
   */
  void add(WindowState state, @Nullable BoundedWindow owner, boolean isOpen);

  /** Writes the rows that are left. */
  void finish();
}
