// A link from an activity or a message arrives with the request filled in.

document.getElementById("request").showModal();
