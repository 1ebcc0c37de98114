#include "decant/parallel/random.hpp"

#include <boost/random/beta_distribution.hpp>
#include <boost/random/normal_distribution.hpp>

namespace decant {

// Boost's distributions, because the standard ones differ from one library to the next.

double Random::normal() {
  return boost::random::normal_distribution<double>()(*this);
}

double Random::beta(double alpha) {
  return boost::random::beta_distribution<double>(alpha, alpha)(*this);
}

}  // namespace decant
