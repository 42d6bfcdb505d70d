/**
 * The names and the framing that all checkpoint files share. Internal: it may change in any
 * release.
 */
@NullMarked
package dev.strobe.state.format;

import org.jspecify.annotations.NullMarked;
