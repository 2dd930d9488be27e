#include "ir/type_oracle.h"
