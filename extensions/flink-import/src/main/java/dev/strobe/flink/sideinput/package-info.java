/** Imports side inputs. Internal: not part of the public API. */
@NullMarked
package dev.strobe.flink.sideinput;

import org.jspecify.annotations.NullMarked;
