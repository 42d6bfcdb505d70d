/** {@link dev.strobe.runner.state.StateIO}: transforms that read and write a checkpoint's state. */
@NullMarked
package dev.strobe.runner.state;

import org.jspecify.annotations.NullMarked;
