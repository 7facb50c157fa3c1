// What this build of the library offers.
#ifndef ASDF_CONFIG_H
#define ASDF_CONFIG_H

/// Logging is compiled in.
#define ASDF_LOG_ENABLED 1

/// The default handler can use colour.
#define ASDF_LOG_COLOR 1

/// The threshold when neither the settings nor the environment give one.
#define ASDF_LOG_DEFAULT_LEVEL ASDF_LOG_WARN

/// The lowest level that the library can log at.
#define ASDF_LOG_MIN_LEVEL ASDF_LOG_TRACE

/// Defined if your compiler has `_Float16`. Arrays of float16 convert to other types without it.
#if defined(__FLT16_MANT_DIG__) && \
    (!defined(__cplusplus) || defined(__clang__) || defined(__x86_64__) || __GNUC__ >= 13)
#define ASDF_HAVE_FLOAT16 1
#endif

#endif
