#pragma once

#include <openssl/engine.h>

#include "../harness.h"

// Initialised, from `load` until `unload`.
extern ENGINE *engine;
