// One run among several, in two dimensions.
import { asLane } from "../player/lane.js";
import Scatter from "./scatter.js";

export default asLane(Scatter);
