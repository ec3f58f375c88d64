# A commonsense relation between cuboids and planes.
string name
string[] ids
bool holds
